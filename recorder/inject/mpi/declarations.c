/* Only preprocessed: the generator reads from the result which functions an MPI has. */
#include "recorder/inject/mpi/declarations.h"
