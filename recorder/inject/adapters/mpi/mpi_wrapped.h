/* MPI_WRAPPED(X) is X(member, symbol) for each function of the back end's MPI. The list is generated. */
#pragma once

#include "recorder/inject/adapters/mpi/declarations.h"

#include MPI_FUNCTIONS_HEADER
