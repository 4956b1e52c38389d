adapter_sources += files('cfi.c', 'data.c', 'expression.c', 'machine.c', 'paths.c', 'sample_file.c', 'sampler.c',
  'signal_stack.c', 'timer.c', 'walk.c')
# A first call that had to be bound would enter the loader from within the signal handler.
adapter_dependencies += declare_dependency(link_args: '-Wl,-z,now',
  dependencies: libdw.partial_dependency(compile_args: true, includes: true))
