# What turns journal records into OTF2 records.
conversion_sources = files('adapters.c', 'catalog.c', 'comms.c', 'convert.c', 'convert_collective.c', 'convert_io.c',
  'convert_mpi.c', 'convert_rma.c', 'counters.c', 'definitions.c', 'location.c', 'meetings.c', 'skew_fit.c', 'poll_run.c', 'records.c', 'requests.c',
  'parcel.c', 'renumbering.c', 'resources.c', 'sites.c', 'thread.c', 'thread_groups.c', 'transfer.c', 'unseen.c')
conversion_sources += files('threads/adapter.c', 'threads/cxx_layers.c', 'threads/locks.c', 'threads/variables.c')
conversion_sources += files('omp/adapter.c', 'omp/constructs.c', 'omp/mutexes.c', 'omp/regions.c', 'omp/scopes.c',
  'omp/tasks.c', 'omp/teams.c')
subdir('annotate')
subdir('data')
subdir('functions')
subdir('loops')
subdir('samples')
