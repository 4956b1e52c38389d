if have_recorder and have_openmp
  benchmark('OpenMP overhead', python,
    args: [files('overhead.py'), tracerec,
      executable('constructs', 'constructs.c', c_args: '-fopenmp', dependencies: libomp,
        build_rpath: fs.parent(libomp_path), override_options: inject_options)],
    verbose: true, timeout: 600)
endif
