arch_sources = files('signal_frame.c', 'stacks.S', 'stubs.S')
