# Sets mpi_abis: for each ABI that gets a back end, the dependency that provides its mpi.h.
abi_families = {
  'openmpi': {'title': 'Open MPI', 'package': 'ompi-c', 'macro': 'OPEN_MPI'},
  'mpich': {'title': 'MPICH', 'package': 'mpich', 'macro': 'MPICH_VERSION'},
}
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
    if probe.stdout().contains('#define @0@ '.format(family['macro']))
      found_abi = abi
    endif
  endforeach
  if found_abi == ''
    error('-Dmpicc: the MPI of @0@ derives from neither Open MPI nor MPICH. Leave it out.'.format(wrapper))
  elif found_abi in mpi_abis
    error('-Dmpicc: @0@ and @1@ share an ABI, and one back end serves both. Name only the newer.'.format(
      abi_origins[found_abi], wrapper))
  endif
  mpi_abis += {found_abi: declare_dependency(compile_args: '-isystem' + header_folder)}
  abi_origins += {found_abi: wrapper}
endforeach

foreach abi, family : abi_families
  if abi not in mpi_abis
    package = dependency(family['package'], method: 'pkg-config', required: get_option(abi), include_type: 'system')
    if package.found()
      mpi_abis += {abi: package.partial_dependency(compile_args: true, includes: true)}
      abi_origins += {abi: 'version ' + package.version()}
    endif
  endif
  summary(family['title'], abi in mpi_abis ? 'built, for ' + abi_origins[abi] : 'not built', section: 'MPI back ends')
endforeach
