# Each ABI is described by its row here, and by the header of its name.
#   sign      text that only this ABI's mpi.h has, once preprocessed; the first row that matches counts
#   library   a pattern for the name of the file that defines PMPI_Init
#   marker    a symbol that this file has, and that tells it from the other ABIs' files of like name
#   package   for pkg-config; the ABI then has a build option of its name
#   part_of   another ABI, whose mpi.h may also declare this one when it is given `args`
abi_families = {
  # Its library may be built from either family's code. Drafts of the ABI had other constants, and lack the marker.
  'standard': {'title': 'MPI 5 standard ABI', 'sign': 'struct MPI_ABI_Comm',
    'library': 'libmpi_abi.so?(.[01]|.[01].*)', 'marker': 'PMPI_Abi_get_version',
    'part_of': 'mpich', 'args': ['-DMPI_ABI']},
  'openmpi': {'title': 'Open MPI', 'sign': '#define OPEN_MPI ',
    'library': '!(libmpi_abi*)', 'marker': 'ompi_mpi_comm_world',
    'package': 'ompi-c'},
  'mpich': {'title': 'MPICH', 'sign': '#define MPICH_VERSION ',
    'library': '!(libmpi_abi*)', 'marker': 'MPIR_Dup_fn',
    'package': 'mpich'},
}
# For each ABI that gets a back end, the dependency that provides its mpi.h.
mpi_abis = {}
abi_origins = {}

# Wrappers differ in how they show their flags, but all of them preprocess.
foreach wrapper : get_option('mpicc')
  probe = run_command(find_program(wrapper.strip()), '-E', '-dD', files('probe.h'), check: false)
  if probe.returncode() != 0
    error('-Dmpicc: @0@ cannot include mpi.h. Name an MPI\'s C compiler wrapper.\n@1@'.format(wrapper, probe.stderr()))
  endif
  header_folder = probe.stdout().split('/mpi.h"')[0].split('"')[-1]

  found_abi = ''
  foreach abi, family : abi_families
    if found_abi == '' and probe.stdout().contains(family['sign'])
      found_abi = abi
    endif
  endforeach
  if found_abi == ''
    error('-Dmpicc: the MPI of @0@ derives from neither Open MPI nor MPICH. Leave it out.'.format(wrapper))
  elif found_abi in mpi_abis
    error('-Dmpicc: @0@ and @1@ share an ABI, and one back end serves both. Name only the newer.'.format(
      abi_origins[found_abi], wrapper))
  endif
  mpi_abis += {found_abi: declare_dependency(
    compile_args: ['-isystem' + header_folder] + abi_families[found_abi].get('args', []))}
  abi_origins += {found_abi: wrapper}
endforeach

foreach abi, family : abi_families
  if abi not in mpi_abis and 'package' in family
    package = dependency(family['package'], method: 'pkg-config', required: get_option(abi), include_type: 'system')
    if package.found()
      mpi_abis += {abi: package.partial_dependency(compile_args: true, includes: true)}
      abi_origins += {abi: 'version ' + package.version()}
    endif
  endif
endforeach

abi_rows = []
foreach abi, family : abi_families
  other = family.get('part_of', '')
  if abi not in mpi_abis and other in mpi_abis
    candidate = declare_dependency(compile_args: family['args'], dependencies: mpi_abis[other])
    if cc.compiles('#include <mpi.h>\n@0@ *comm = MPI_COMM_WORLD;'.format(family['sign']), args: '-Werror',
      dependencies: candidate, name: family['title'] + ' in the mpi.h of ' + abi_families[other]['title'])
      mpi_abis += {abi: candidate}
      abi_origins += {abi: abi_origins[other]}
    endif
  endif
  summary(family['title'], abi in mpi_abis ? 'built, for ' + abi_origins[abi] : 'not built', section: 'MPI back ends')
  abi_rows += '{"@0@", "@1@", "libtracerec-@2@.so"}'.format(family['library'], family['marker'], abi)
endforeach
configure_file(output: 'rows.h', configuration: {'MPI_ABI_ROWS': ', '.join(abi_rows)})
