naming_sources = files('argument.c', 'binary.c', 'die.c', 'fortran.c', 'search.c', 'source.c', 'spans.c', 'spelling.c',
  'symbols.c')
