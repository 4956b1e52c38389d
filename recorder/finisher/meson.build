finisher_sources = files('finish.c', 'node_buffers.c', 'node_local.c', 'outcome.c', 'output.c', 'adapters/table.c')
finisher_sources += files('journal/process.c', 'journal/record_file.c', 'journal/records.c',
  'journal/unseen.c', 'journal/world.c')
finisher_sources += files('journal/memory_limits.c', 'convert/memory_course.c', 'archive/run_properties.c')
finisher_sources += files('snapshot.c', 'journal/last_seen.c')
finisher_sources += files('clocks/clock.c', 'clocks/skew_fit.c', 'clocks/sync_points.c')
finisher_sources += files('definitions/comms.c', 'definitions/creations.c',
  'definitions/definitions.c', 'definitions/id_table.c',
  'definitions/pack_buffer.c', 'definitions/renumbering.c', 'definitions/resources.c', 'definitions/thread_groups.c')
finisher_sources += files('symbols/binary.c', 'symbols/cxx.c', 'symbols/die.c',
  'symbols/fortran.c', 'symbols/program_file.c', 'symbols/search.c', 'symbols/source.c', 'symbols/spans.c', 'symbols/spelling.c',
  'symbols/zstd_sections.c')
finisher_sources += files('filter/file.c', 'filter/filter.c', 'filter/helper.c', 'filter/words.c')
finisher_sources += files('convert/convert.c', 'convert/location.c', 'convert/poll_run.c', 'convert/resolver.c',
  'convert/gap.c', 'convert/sites.c', 'convert/thread.c')
finisher_sources += files('parallel/rank_pool.c', 'parallel/shares.c')
finisher_sources += files('archive/alignment.c', 'archive/archive.c', 'archive/archive_file.c', 'archive/system_tree.c')
finisher_sources += files('adapters/annotations/adapter.c', 'adapters/annotations/hosts.c',
  'adapters/annotations/names.c', 'adapters/annotations/pairs.c', 'adapters/annotations/regions.c')
finisher_sources += files('adapters/counters/adapter.c')
finisher_sources += files('adapters/functions/adapter.c')
finisher_sources += files('adapters/io/adapter.c')
finisher_sources += files('adapters/mpi/adapter.c', 'adapters/mpi/calls.c', 'adapters/mpi/collectives.c',
  'adapters/mpi/file_io.c', 'adapters/mpi/gap_sums.c', 'adapters/mpi/gaps.c',
  'adapters/mpi/one_sided.c', 'adapters/mpi/requests.c',
  'adapters/mpi/transfer.c')
finisher_sources += files('adapters/openmp/adapter.c', 'adapters/openmp/constructs.c', 'adapters/openmp/mutexes.c',
  'adapters/openmp/regions.c', 'adapters/openmp/scopes.c', 'adapters/openmp/tasks.c', 'adapters/openmp/teams.c',
  'adapters/openmp/gaps.c')
finisher_sources += files('adapters/pthread/adapter.c', 'adapters/pthread/cxx_layers.c', 'adapters/pthread/locks.c',
  'adapters/pthread/variables.c')
finisher_sources += files('adapters/samples/adapter.c', 'adapters/samples/heap_sites.c', 'adapters/samples/import.c',
  'adapters/samples/modules.c', 'adapters/samples/objects.c', 'adapters/samples/scheduling.c',
  'adapters/samples/sums.c')
finisher_sources += files('binary/argument.c')
if capstone.found()
  finisher_sources += files('binary/access.c', 'binary/code.c', 'binary/graph.c', 'binary/image.c', 'binary/loops.c',
    'binary/machine.c', 'binary/nest.c', 'binary/origins.c', 'binary/aarch64/decode.c', 'binary/aarch64/jump_tables.c',
    'binary/x86_64/decode.c', 'binary/x86_64/effect.c', 'binary/x86_64/jump_tables.c', 'binary/x86_64/length.c',
    'binary/x86_64/registers.c')
else
  finisher_sources += files('binary/access_absent.c', 'binary/loops_absent.c')
endif
