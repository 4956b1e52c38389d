subdir('adapters/mpi/abis')
subdir('arch')
subdir('loader')
subdir('unwind')
subdir('support')
subdir('python')
subdir('fold')
subdir('core')
subdir('budget')

# This code runs inside the application, so of its dependencies it takes the headers and links none.
inject_dependencies = [threads, cc.find_library('dl'), otf2.partial_dependency(compile_args: true, includes: true),
  libdw.partial_dependency(compile_args: true, includes: true)]
# A sanitizer's runtime cannot be preloaded into a program that was built without it.
inject_options = ['b_sanitize=none']

# Each adapter adds what it has in the preloaded library.
adapter_sources = []
adapter_dependencies = []
subdir('adapters/counters')
subdir('adapters/mpi')
subdir('adapters/pthread')
subdir('adapters/io')
subdir('adapters/openmp')
subdir('adapters/gpu')
subdir('adapters/samples')
subdir('adapters/annotations')
subdir('adapters/functions')
subdir('adapters/process')

inject_library = shared_library('tracerec',
  'load.c', arch_sources, loader_sources, unwind_sources, support_sources, core_sources, common_sources,
  fold_sources, budget_sources, python_sources, 'adapters/mpi/dispatch.c', adapter_sources,
  # A first call that had to be bound would enter the loader, perhaps from a signal handler.
  link_args: ['-Wl,-z,now', arch_link_args, loader_link_args],
  include_directories: root_include,
  dependencies: [inject_dependencies, adapter_dependencies],
  gnu_symbol_visibility: 'hidden',
  override_options: inject_options,
  install: true, install_dir: private_libdir)

foreach abi, mpi : mpi_abis
  shared_library('tracerec-' + abi,
    'adapters/mpi/library.c', 'adapters/mpi/world.c',
    c_args: '-DMPI_ABI_HEADER="recorder/inject/adapters/mpi/abis/@0@.h"'.format(abi),
    include_directories: root_include,
    dependencies: [inject_dependencies, mpi, mpi_wrappers[abi]],
    gnu_symbol_visibility: 'hidden',
    override_options: inject_options,
    install: true, install_dir: private_libdir)
endforeach

# A library of its own, so that no allocator is intercepted without --data.
shared_library('tracerec-heap', 'adapters/heap/allocator.c',
  c_args: '-fno-builtin',
  include_directories: root_include,
  dependencies: cc.find_library('dl'),
  gnu_symbol_visibility: 'hidden',
  override_options: inject_options,
  install: true, install_dir: private_libdir)
