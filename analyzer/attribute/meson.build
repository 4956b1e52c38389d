analyzer_sources += files('gaps.c', 'pauses.c', 'pools.c', 'reparent.c', 'teams.c')
