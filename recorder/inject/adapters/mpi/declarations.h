/* All the functions that a back end wraps. */
#pragma once

#include <mpi.h>
#if defined OPEN_MPI && defined OMPI_PREDEFINED_GLOBAL
#include "recorder/inject/adapters/mpi/abis/openmpi_functions.h"
#endif
