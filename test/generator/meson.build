generate_trace = executable('generate-trace', 'main.c', 'patterns.c', 'calls.c', 'definitions.c',
  dependencies: [glib, otf2])
