naming_sources = files('binary.c', 'fortran.c', 'search.c', 'symbols.c')
