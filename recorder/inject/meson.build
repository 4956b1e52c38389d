mpi_generated = custom_target('mpi wrappers',
  input: 'mpi/generate.py',
  output: ['mpi_stubs.S', 'mpi_wrapped.h', 'mpi_wrappers.c'],
  depend_files: ['mpi/functions.py', 'mpi/kinds.py'],
  command: [python, '-B', '@INPUT@', '@OUTPUT@'])

# This code runs inside the application, so of its dependencies it takes the headers and links none.
inject_dependencies = [threads, cc.find_library('dl'), otf2.partial_dependency(compile_args: true, includes: true),
  libunwind.partial_dependency(compile_args: true, includes: true)]
# A sanitizer's runtime cannot be preloaded into a program that was built without it.
inject_options = ['b_sanitize=none']

call_path_sources = files('core/site_cache.c', 'core/unwinder.c')

inject_library = shared_library('tracerec',
  'core/anchor.c', 'core/core.c', 'core/file.c', 'core/modules.c', 'core/process.c', 'core/sites.c',
  'core/warning.c', 'core/window.c', call_path_sources, process_identity_source,
  'mpi/dispatch.c', 'mpi/first_call.S', mpi_generated[0],
  include_directories: root_include,
  dependencies: inject_dependencies,
  gnu_symbol_visibility: 'hidden',
  override_options: inject_options,
  install: true, install_dir: private_libdir)

foreach abi, mpi : {'openmpi': openmpi}
  shared_library('tracerec-' + abi,
    'mpi/collective.c', 'mpi/communicator.c', 'mpi/library.c', 'mpi/world.c', mpi_generated[1], mpi_generated[2],
    c_args: '-DMPI_ABI_HEADER="recorder/inject/mpi/abi_@0@.h"'.format(abi),
    include_directories: root_include,
    dependencies: [inject_dependencies, mpi.partial_dependency(compile_args: true, includes: true)],
    gnu_symbol_visibility: 'hidden',
    override_options: inject_options,
    install: true, install_dir: private_libdir)
endforeach
