naming_sources = files('argument.c', 'binary.c', 'die.c', 'fortran.c', 'program_file.c', 'search.c', 'source.c', 'spans.c', 'spelling.c',
  'symbols.c')
