python_sources = files('code.c', 'frames.c', 'interpreter.c')
