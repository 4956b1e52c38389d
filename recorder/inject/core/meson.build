core_sources = files('anchor.c', 'core.c', 'file.c', 'process.c', 'program.c', 'space.c', 'warning.c', 'window.c')
