analyzer_sources += files('call_tree.c', 'cpu_set.c', 'devices.c', 'during.c', 'placement.c', 'records.c', 'stretches.c', 'trace.c')
