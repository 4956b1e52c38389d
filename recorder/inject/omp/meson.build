openmp = get_option('openmp')

# Distributions keep libomp's unversioned link, and omp-tools.h, among Clang's own files.
omp_library_folders = []
omp_header_flags = []
clang = find_program('clang', required: false)
if clang.found()
  clang_resources = run_command(clang, '-print-resource-dir', check: true).stdout().strip()
  omp_library_folders += fs.parent(fs.parent(clang_resources))
  omp_header_flags += ['-idirafter', clang_resources / 'include']
endif

libomp_path = get_option('libomp')
if libomp_path == ''
  candidates = []
  foreach name : ['libomp.so.5', 'libomp.so']
    candidates += run_command(cc.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
    foreach folder : omp_library_folders
      candidates += folder / name
    endforeach
  endforeach
  foreach candidate : candidates
    if libomp_path == '' and fs.is_absolute(candidate) and fs.is_file(candidate)
      libomp_path = candidate
    endif
  endforeach
else
  omp_header_flags += ['-idirafter', fs.parent(fs.parent(libomp_path)) / 'include']
endif

have_omp_header = cc.has_header('omp-tools.h', args: omp_header_flags)
have_libomp = fs.is_absolute(libomp_path) and fs.is_file(libomp_path)
have_openmp = openmp.require(have_omp_header and have_libomp,
  error_message: 'OpenMP needs LLVM\'s libomp and omp-tools.h').allowed()
if not have_openmp
  lacking = have_libomp ? 'omp-tools.h' : 'LLVM\'s libomp'
  summary('OpenMP', openmp.disabled() ? 'not recorded' : 'not recorded, for want of ' + lacking)
  subdir_done()
endif
summary('OpenMP', 'recorded')
# GCC finds libraries by way of its own folder, which the other hosts may lack.
libomp_path = run_command('realpath', fs.parent(libomp_path), check: true).stdout().strip() / fs.name(libomp_path)

libomp = declare_dependency(link_args: ['-Wl,--no-as-needed', libomp_path, '-Wl,--as-needed'])

gomp_choice = shared_library('tracerec-choice', 'gomp/choice.c', 'gomp/elf_file.c',
  c_args: '-DLIBOMP_PATH="@0@"'.format(libomp_path),
  link_args: '-Wl,-z,initfirst',
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
  override_options: inject_options,
  install: true, install_dir: private_libdir)

shared_module('tracerec-libgomp', 'gomp/stand_in.c',
  link_args: ['-Wl,-soname,libgomp.so.1', '-Wl,--version-script=' + meson.current_source_dir() / 'gomp/stand_in.map'],
  link_depends: 'gomp/stand_in.map',
  dependencies: libomp,
  override_options: inject_options,
  build_rpath: fs.parent(libomp_path), install_rpath: fs.parent(libomp_path),
  install: true, install_dir: private_libdir)

adapter_sources += files('constructs.c', 'locks.c', 'tasks.c', 'tool.c', 'gomp/defaults.c')
adapter_dependencies += declare_dependency(compile_args: omp_header_flags, link_with: gomp_choice)
