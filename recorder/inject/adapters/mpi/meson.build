mpi_generator = [python, '-B', files('generator/generate.py')]
mpi_generator_modules = files('generator/functions.py', 'generator/kinds.py', 'generator/prototypes.py')
mpi_policy_sources = files('collective.c', 'communicator.c', 'group.c', '../../core/polls.c', 'topology.c')
# Old programs still call what the standard has deprecated or removed, and Open MPI still exports it.
mpi_legacy_args = ['-DOMPI_OMIT_MPI1_COMPAT_DECLS=0', '-Wno-deprecated-declarations']

mpi_wrappers = {}
foreach abi, mpi : mpi_abis
  # With -E the object file is the preprocessed text. cc.preprocess takes no dependency before meson 1.1.
  header = static_library('declarations-' + abi, 'declarations.c',
    c_args: ['-E', '-P', '-w', mpi_legacy_args],
    include_directories: root_include,
    dependencies: mpi,
    build_by_default: false).extract_objects('declarations.c')

  generated = custom_target('wrappers for ' + abi,
    input: header,
    output: ['functions_@0@.h'.format(abi), 'wrappers_@0@.c'.format(abi)],
    depend_files: mpi_generator_modules,
    command: [mpi_generator, '@OUTPUT@', '@INPUT@'])
  mpi_wrappers += {abi: declare_dependency(sources: [mpi_policy_sources, generated],
    compile_args: [mpi_legacy_args, '-DMPI_FUNCTIONS_HEADER="functions_@0@.h"'.format(abi)])}
endforeach
