analyzer_sources += files(
  'array.c',
  'failure.c',
  'id_map.c',
  'parallel.c',
  'text.c',
)
