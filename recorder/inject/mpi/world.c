/* Policy for MPI_Init and MPI_Finalize: which job this process belongs to, and as which rank. */
#include "recorder/inject/mpi/call.h"

#include <stdlib.h>

bool world_is_open;

static const char *job_name(void)
{
    const char *job = getenv(ABI_JOB_VARIABLE);
    return job ? job : "";
}

void world_announce(void)
{
    const char *rank = getenv(ABI_RANK_VARIABLE), *size = getenv(ABI_SIZE_VARIABLE);
    if (rank && size)
        core.world_define(strtoul(rank, NULL, 10), strtoul(size, NULL, 10), job_name());
}

void world_open(void)
{
    int rank, size;
    mpi.Comm_rank(MPI_COMM_WORLD, &rank);
    mpi.Comm_size(MPI_COMM_WORLD, &size);
    core.world_define(rank, size, job_name());
    world_is_open = true;
}

void world_close(void)
{
    world_is_open = false;
}
