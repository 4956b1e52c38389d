analyzer_sources += [viewer_source, files('packing.c', 'report.c', 'row_code.c', 'sources.c', 'tables.c')]
