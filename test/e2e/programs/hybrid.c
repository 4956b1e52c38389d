/*
 * Each of two threads exchanges messages with its namesake on the other rank, from a critical section and a task. It
 * prints when it began the first message's send or receive.
 */
#include "scenario.h"

#include <omp.h>
#include <unistd.h>

SCENARIO value_send(int peer, int tag)
{
    MPI_Send(&tag, 1, MPI_INT, peer, tag, WORLD);
}

SCENARIO value_receive(int peer, int tag)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, peer, tag, WORLD, MPI_STATUS_IGNORE);
    CHECK(value == tag);
}

SCENARIO exchange(int rank, int tag)
{
    double start;
    if (rank == 0) {
        usleep(600000);
#pragma omp critical
        {
            start = omp_get_wtime();
            value_send(1, tag);
        }
        value_receive(1, tag);
    } else {
        start = omp_get_wtime();
        value_receive(0, tag);
#pragma omp task
        value_send(0, tag);
#pragma omp taskwait
    }
    printf("%s%d %f\n", rank == 0 ? "send" : "receive", tag, start);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    int rank = rank_in(WORLD);
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        MPI_Barrier(WORLD);
#pragma omp barrier
        exchange(rank, omp_get_thread_num());
    }
    MPI_Finalize();
    return 0;
}
