naming_sources = files('binary.c', 'symbols.c')
