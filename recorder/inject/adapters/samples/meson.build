adapter_sources += files('data.c', 'frames.c', 'heap_blocks.c', 'sampler.c', 'timer.c')
