/* All that an MPI declares. Open MPI has a second header, with its persistent collectives. */
#pragma once

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
