adapter_sources += files('data.c', 'frames.c', 'heap_blocks.c', 'sampler.c', 'scheduling.c', 'timer.c')
