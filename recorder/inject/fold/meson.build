fold_sources = files('adapters.c', 'fold.c', 'gap.c', 'paths.c', 'table.c')
