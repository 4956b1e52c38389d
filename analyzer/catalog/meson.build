analyzer_sources += files('catalog.c', 'module_loader.c', 'module_options.c')
