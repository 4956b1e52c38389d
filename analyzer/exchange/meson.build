analyzer_sources += files('exchange.c', 'network.c')
