conversion_sources += files('adapter.c', 'import.c')
