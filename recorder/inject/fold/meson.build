fold_sources = files('adapters.c', 'fold.c', 'gap.c', 'paths.c', 'table.c')
fold_sources += files('mpi/adapter.c', 'mpi/calls.c', 'mpi/items.c', 'mpi/objects.c', 'mpi/requests.c', 'mpi/sums.c')
fold_sources += files('counters.c', 'files.c', 'regions.c', 'samples.c')
fold_sources += files('openmp.c', 'pthread.c')
