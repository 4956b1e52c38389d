analyzer_sources += files('cube.c', 'derive.c', 'derived_slices.c')
