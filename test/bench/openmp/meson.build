if have_recorder
  benchmark('OpenMP overhead', python,
    args: [files('overhead.py'), tracerec,
      executable('constructs', 'constructs.c', dependencies: dependency('openmp'), override_options: inject_options)],
    verbose: true, timeout: 600)
endif
