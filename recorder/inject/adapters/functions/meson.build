adapter_sources += files('exclusions.c', 'filter_helper.c', 'function_table.c', 'hooks.c', 'paths.c', 'tracer.c')
