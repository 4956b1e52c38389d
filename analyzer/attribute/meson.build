analyzer_sources += files('bursts.c', 'launches.c', 'pauses.c', 'pools.c', 'reparent.c', 'start_up.c', 'teams.c')
