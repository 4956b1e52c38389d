analyzer_sources += files('clocks.c', 'disagreement.c', 'logical_clock.c', 'node_fit.c')
