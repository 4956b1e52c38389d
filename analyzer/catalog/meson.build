analyzer_sources += files('base_metrics.c', 'catalog.c', 'module_loader.c', 'module_options.c')
