adapter_sources += files('blocks.c')
