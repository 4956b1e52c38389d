adapter_sources += files('exclusions.c', 'function_table.c', 'hooks.c', 'judge.c', 'paths.c', 'tracer.c')
