analyzer_sources += files('balance.c', 'change.c', 'core_floor.c', 'narrowing.c', 'predictor.c', 'runners.c', 'scenarios.c',
  'selection.c', 'simulation.c', 'stays.c', 'what_if.c')
