unwind_sources = files('cfi.c', 'cursor.c', 'expression.c', 'rules.c', 'stack.c')
