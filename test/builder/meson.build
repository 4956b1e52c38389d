builder = declare_dependency(
  link_with: static_library('builder', 'builder.c', 'definitions.c', 'actions.c', 'thread_actions.c',
    'object_actions.c', 'device_actions.c', dependencies: [glib, otf2], include_directories: root_include),
  include_directories: root_include)

build_trace = executable('build-trace', 'main.c', dependencies: [builder, glib])
