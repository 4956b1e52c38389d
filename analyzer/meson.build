analyzer_includes = [root_include, public_include]
otf2_headers = otf2.partial_dependency(compile_args: true, includes: true)
analyzer_needs = [glib, otf2_headers, threads, dependency('jansson', version: '>=2.13'), dependency('dl'),
  dependency('zlib'), cc.find_library('m'), cc.find_library('stdc++')]

analyzer_sources = files('cli/diff.c', 'cli/outputs.c', 'cli/scaling.c')
foreach folder : ['support', 'exchange', 'catalog', 'model', 'read', 'attribute', 'match', 'depend', 'clocks', 'replay',
  'blame', 'predict', 'cube', 'findings', 'timeline', 'result', 'analysis', 'write']
  subdir(folder)
endforeach

analyzer = declare_dependency(
  link_with: static_library('analyzer', analyzer_sources,
    include_directories: analyzer_includes, dependencies: analyzer_needs, link_with: builtin_patterns,
    c_args: '-fopenmp-simd'),
  include_directories: analyzer_includes,
  dependencies: analyzer_needs)

command = declare_dependency(dependencies: analyzer,
  link_whole: static_library('command', 'cli/input.c', 'cli/main.c', 'cli/options.c', 'cli/pattern_list.c',
    'cli/pattern_reference.c', 'cli/threshold.c', dependencies: analyzer))
patan = executable('patan', 'exchange/join_alone.c', dependencies: command, install: true)

mpi = dependency('mpi', language: 'c', required: get_option('patan-mpi'), include_type: 'system')
if mpi.found()
  patan_mpi = executable('patan-mpi', 'exchange/join_mpi.c', dependencies: [command, mpi], install: true)
endif
summary('patan-mpi', mpi.found() ? 'built' : 'not built')
