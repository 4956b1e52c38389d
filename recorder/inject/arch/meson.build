arch_sources = files('signal_frame.c', 'stacks.S', 'stubs.S')
arch_link_args = '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map'
