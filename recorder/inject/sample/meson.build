adapter_sources += files('data.c', 'frames.c', 'sampler.c', 'timer.c')
