core_sources = files('anchor.c', 'core.c', 'file.c', 'process.c', 'warning.c', 'window.c')
