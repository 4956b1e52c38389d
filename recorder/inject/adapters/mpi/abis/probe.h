/* Preprocessed by a site's mpicc, this tells where its mpi.h lies and to which family it belongs. */
#include <mpi.h>
