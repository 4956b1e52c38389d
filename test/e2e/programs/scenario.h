/* Shared by the recorded programs. A test finds a scenario's events by the function's name in their call paths. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define SCENARIO static __attribute__((noinline)) void

#define CHECK(condition)                                                        \
    do {                                                                        \
        if (!(condition)) {                                                     \
            fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
            exit(99);                                                           \
        }                                                                       \
    } while (0)

static inline int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}
