adapter_sources += files('call.c', 'conditions.c', 'locks.c', 'threads.c', 'waiters.c')
adapter_dependencies += declare_dependency(
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map')
