conversion_sources += files('adapter.c', 'filter.c', 'filter_file.c', 'filter_words.c', 'judge.c')
