adapter_sources += files('data.c', 'frames.c', 'gpu_waits.c', 'heap_blocks.c', 'sampler.c', 'scheduling.c',
  'sleeps.c', 'timer.c')
