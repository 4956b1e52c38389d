adapter_sources += files('description.c', 'memory_use.c')
