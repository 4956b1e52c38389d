analyzer_sources += files('constraints.c', 'replicas.c')
