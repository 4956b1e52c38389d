budget_sources = files('stretches.c', 'tail.c', 'thinning.c', 'writer.c')
