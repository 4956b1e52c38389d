/* Phases that run once, each ahead of a call from a new path. Rank 0 computes longer, and both ranks sleep. */
#include "cpu_time.h"

#include <mpi.h>
#include <unistd.h>

#define PHASE(name)                                      \
    static __attribute__((noinline)) void name(int rank) \
    {                                                    \
        FOR_CPU_SECONDS (rank == 0 ? 0.5 : 0.01)         \
            for (volatile int i = 0; i < 200000; i++)    \
                continue;                                \
    }

PHASE(load_input)
PHASE(build_graph)

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    load_input(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    build_graph(rank);
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    sleep(1);
    MPI_Bcast(&rank, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
