/* Only preprocessed: the generator reads from the result which functions an MPI has. */
#include "recorder/inject/adapters/mpi/declarations.h"
