/* Shared by the recorded programs. A test finds a scenario's events by the function's name in their call paths. */
#pragma once

#include "check.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define SCENARIO static __attribute__((noinline)) void

static inline int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}
