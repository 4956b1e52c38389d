/* Policy for MPI_Init and MPI_Finalize: which job this process belongs to, and as which rank. */
#include "recorder/inject/mpi/call.h"

bool world_is_open;

void world_announce(void)
{
    core.world_announce();
}

void world_open(void)
{
    int rank, size;
    mpi.Comm_rank(MPI_COMM_WORLD, &rank);
    mpi.Comm_size(MPI_COMM_WORLD, &size);
    core.world_define(rank, size);
    world_is_open = true;
}

void world_close(void)
{
    world_is_open = false;
}
