analyzer_sources += files('gaps.c', 'pauses.c', 'pools.c', 'reparent.c', 'start_up.c', 'teams.c')
