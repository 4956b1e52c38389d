processor = host_machine.cpu_family()
arch_sources = files(processor / 'signal_frame.c', processor / 'stacks.S', processor / 'stubs.S')
arch_link_args = processor == 'x86_64' ? '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map' : []
