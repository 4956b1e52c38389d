analyzer_benchmarks = {
  'speed': [executable('decode', 'decode.c', dependencies: [glib, otf2])],
  'scaling': []}
if mpi.found()
  analyzer_benchmarks += {'large': [patan_mpi]}
endif
foreach name, programs : analyzer_benchmarks
  benchmark('analyzer ' + name, pytest_python,
    args: ['-B', files('analyzer_' + name + '.py'), generate_trace, patan, programs], verbose: true, timeout: 900)
endforeach

benchmark('report size', pytest_python, args: [files('report_size.py'), patan, build_trace], verbose: true,
  timeout: 900)
subdir('openmp')
