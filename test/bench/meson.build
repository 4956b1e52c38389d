if have_recorder
  benchmark('analyzer speed', python,
    args: [files('analyzer_speed.py'), meson.project_build_root(), executable('halo', 'halo.c', dependencies: openmpi),
      executable('decode', 'decode.c', dependencies: [glib, otf2])],
    verbose: true, timeout: 900)
endif

benchmark('analyzer scaling', find_program('python3'), args: [files('analyzer_scaling.py'), patan, build_trace],
  verbose: true, timeout: 900)
benchmark('report size', pytest_python, args: [files('report_size.py'), patan, build_trace], verbose: true,
  timeout: 900)
subdir('openmp')
