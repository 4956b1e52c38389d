if capstone.found()
  conversion_sources += files('code.c', 'graph.c', 'image.c', 'loops.c', 'nest.c', 'origins.c', 'statements.c',
    'statements_c.c', 'statements_fortran.c', 'x86_64.c', 'x86_64_length.c', 'x86_64_tables.c')
else
  conversion_sources += files('absent.c')
endif
