if not have_recorder
  subdir_done()
endif

foreach name : ['clock', 'comms', 'compact', 'cxx', 'filter', 'records', 'requests', 'skews']
  test('recorder ' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: [finisher, cmocka]),
    suite: 'recorder')
endforeach

if capstone.found()
  test('recorder loops', executable('test_loops', 'test_loops.c', dependencies: [finisher, cmocka]), suite: 'recorder')
  test('recorder accesses', executable('test_accesses', 'test_accesses.c', dependencies: [finisher, cmocka]),
    suite: 'recorder')
  list_loops = executable('list-loops', 'list_loops.c', dependencies: finisher)
endif

fold_journal = executable('fold-journal', 'fold_journal.c', fold_sources, '../../recorder/inject/support/memory.c',
  dependencies: finisher)

test('recorder fold',
  executable('test_fold', 'test_fold.c', '../../recorder/inject/fold/fold.c', '../../recorder/inject/fold/gap.c',
    '../../recorder/inject/fold/paths.c', '../../recorder/inject/fold/samples.c',
    '../../recorder/inject/fold/table.c', '../../recorder/inject/support/memory.c',
    include_directories: root_include, dependencies: [glib, cmocka]),
  suite: 'recorder')

test('recorder polls',
  executable('test_polls', 'test_polls.c', '../../recorder/inject/core/polls.c', include_directories: root_include,
    dependencies: cmocka),
  suite: 'recorder')

# The test lays out stacks by hand, so it sets the options that shape them.
test('recorder site cache',
  executable('test_site_cache', 'test_site_cache.c', module_sources, unwind_sources,
    '../../recorder/inject/support/memory.c', '../../recorder/inject/core/site_cache.c',
    c_args: ['-fomit-frame-pointer', '-fno-optimize-sibling-calls'],
    include_directories: root_include,
    dependencies: [inject_dependencies, cmocka],
    override_options: inject_options + ['optimization=2']),
  suite: 'recorder')

benchmark('mutex overhead', python,
  args: [files('../bench/mutex_overhead.py'), tracerec,
    executable('mutex', '../bench/mutex.c', dependencies: threads, override_options: inject_options)],
  verbose: true)

benchmark('write overhead', python,
  args: [files('../bench/write_overhead.py'), tracerec,
    executable('writes', '../bench/writes.c', override_options: inject_options)],
  verbose: true, timeout: 300)

benchmark('annotation overhead', python,
  args: [files('../bench/annotation_overhead.py'), tracerec,
    executable('annotation', '../bench/annotation.c', include_directories: public_include,
      override_options: inject_options)],
  verbose: true, timeout: 120)

halo = executable('halo', '../bench/halo.c', dependencies: openmpi, override_options: inject_options)
benchmark('recorder overhead', python,
  args: [files('../bench/recorder_overhead.py'), tracerec, halo],
  verbose: true, timeout: 600)

benchmark('call overhead', python,
  args: [files('../bench/call_overhead.py'), tracerec,
    executable('calls', '../bench/calls.c', c_args: '-finstrument-functions', override_options: inject_options)],
  verbose: true)

benchmark('sampling overhead', python,
  args: [files('../bench/sampling_overhead.py'), tracerec, patan, executable('sample_cost', '../bench/sample_cost.c')],
  verbose: true, timeout: 900)

benchmark('application overhead', python, args: ['-B', files('../bench/application_overhead.py'), tracerec],
  verbose: true, timeout: 900)

benchmark('savings', python,
  args: ['-B', files('../bench/savings.py'), tracerec, patan,
    executable('fixable', '../bench/fixable.c', dependencies: [openmpi, dependency('openmp')], override_options: inject_options)],
  verbose: true, timeout: 900)

benchmark('budget accuracy', python,
  args: ['-B', files('../bench/budget_accuracy.py'), tracerec, patan,
    executable('long_jobs', '../bench/long_jobs.c', dependencies: [openmpi, dependency('openmp')], override_options: inject_options),
    fold_journal],
  verbose: true, timeout: 1800)

benchmark('binding', python, args: ['-B', files('../bench/binding.py'), tracerec, patan], verbose: true, timeout: 900)

benchmark('data overhead', python,
  args: ['-B', files('../bench/data_overhead.py'), tracerec,
    executable('allocations', '../bench/allocations.c', override_options: inject_options)],
  verbose: true, timeout: 900)

benchmark('path overhead', python,
  args: [files('../bench/path_overhead.py'), tracerec,
    executable('many_paths', '../e2e/programs/many_paths.c', dependencies: openmpi, override_options: inject_options)],
  verbose: true, timeout: 300)

benchmark('chemistry overhead', python, args: ['-B', files('../bench/chemistry_overhead.py'), tracerec],
  verbose: true, timeout: 1800)
