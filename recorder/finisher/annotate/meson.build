conversion_sources += files('adapter.c', 'hosts.c', 'names.c', 'pairs.c', 'regions.c')
