mpi_generated = custom_target('mpi wrappers',
  input: 'generate.py',
  output: ['mpi_stubs.S', 'mpi_wrapped.h', 'mpi_wrappers.c'],
  depend_files: ['functions.py', 'kinds.py'],
  command: [python, '-B', '@INPUT@', '@OUTPUT@'])

mpi_policy_sources = files('collective.c', 'communicator.c')
