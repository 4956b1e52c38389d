analyzer_sources += files('clocks.c', 'logical_clock.c', 'node_fit.c')
