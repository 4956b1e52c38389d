/* Lists of ranks, and their translation to MPI_COMM_WORLD. Everything here preserves errno. */
#pragma once

#include "recorder/inject/adapters/mpi/call.h"

struct ranks {
    int *items; /* NULL if there was no memory; the recording has then stopped, and the count is 0 */
    int count;
};

struct ranks ranks_allocate(int count);
/* 0, 1, 2 and so on, for all members. */
struct ranks ranks_of_group(MPI_Group group);
/* Turns ranks of `group` into world ranks. Returns false if one of them belongs to another world. */
bool ranks_translate(struct ranks *ranks, MPI_Group group);
void ranks_free(struct ranks *ranks);
