support_sources = files('helper.c', 'memory.c', 'own_stack.c', 'program.c', 'signal_stack.c', 'warning.c')
