analyzer_sources += files('bursts.c', 'pauses.c', 'pools.c', 'reparent.c', 'start_up.c', 'teams.c')
