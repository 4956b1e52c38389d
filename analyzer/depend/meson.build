analyzer_sources += files('collective_roles.c', 'constraints.c', 'dependences.c', 'graph.c', 'replicas.c', 'stalls.c', 'transfer_times.c')
