analyzer_sources += files('balance.c', 'change.c', 'predictor.c', 'runners.c', 'scenarios.c',
  'selection.c', 'simulation.c', 'stays.c', 'what_if.c')
