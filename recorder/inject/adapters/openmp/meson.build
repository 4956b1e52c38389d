adapter_sources += files('event.c', 'teams.c', 'gomp/entry_points.c', 'gomp/locks.c', 'gomp/parallel.c', 'gomp/tasks.c',
  'gomp/worksharing.c')

# Distributions keep omp-tools.h among Clang's own files.
omp_header_flags = []
clang = find_program('clang', required: false)
if clang.found()
  omp_header_flags += ['-idirafter', run_command(clang, '-print-resource-dir', check: true).stdout().strip() / 'include']
endif
if get_option('libomp') != ''
  omp_header_flags += ['-idirafter', fs.parent(fs.parent(get_option('libomp'))) / 'include']
endif

have_ompt = get_option('openmp').require(cc.has_header('omp-tools.h', args: omp_header_flags),
  error_message: 'recording OpenMP runtimes other than GCC\'s needs LLVM\'s omp-tools.h').allowed()
if have_ompt
  summary('OpenMP', 'recorded on libgomp, and through OMPT')
  adapter_sources += files('ompt/constructs.c', 'ompt/locks.c', 'ompt/tasks.c', 'ompt/tool.c')
  adapter_dependencies += declare_dependency(compile_args: omp_header_flags)
else
  summary('OpenMP', 'recorded on libgomp only' + (get_option('openmp').disabled() ? '' : ', for want of omp-tools.h'))
endif
