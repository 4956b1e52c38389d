analyzer_sources += files('call_tree.c', 'records.c', 'trace.c')
