analyzer_sources += files('diff.c')
