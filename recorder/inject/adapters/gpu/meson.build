adapter_sources += files('use.c')
