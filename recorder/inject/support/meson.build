support_sources = files('memory.c', 'own_stack.c', 'program.c', 'signal_stack.c', 'warning.c')
