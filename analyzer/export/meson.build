analyzer_sources += files('csv.c', 'cubex.c', '../result/read.c')
