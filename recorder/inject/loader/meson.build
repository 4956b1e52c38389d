module_sources = files('gpu_runtimes.c', 'module_kinds.c', 'modules.c', 'symbols.c')
loader_sources = module_sources + files('module_record.c', 'next.c', 'redirect.c')
loader_link_args = '-Wl,--version-script=' + meson.current_source_dir() / 'glibc.map'
