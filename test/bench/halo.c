/* A ring halo exchange with no computation: halo STEPS. Rank 0 prints the seconds and MPI calls of its loop. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALO_WIDTH = 8, CALLS_PER_EXCHANGE = 5, STEPS_PER_REDUCTION = 10 };

static __attribute__((noinline)) void halo_exchange(int left, int right)
{
    static double edges[2][HALO_WIDTH], halos[2][HALO_WIDTH];
    MPI_Request requests[4];
    MPI_Irecv(halos[0], HALO_WIDTH, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(halos[1], HALO_WIDTH, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(edges[1], HALO_WIDTH, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(edges[0], HALO_WIDTH, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static __attribute__((noinline)) void residual_reduce(void)
{
    double local = 1, global;
    MPI_Allreduce(&local, &global, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    long steps = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (steps <= 0) {
        fputs("usage: halo STEPS\n", stderr);
        return 2;
    }
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double start = MPI_Wtime();
    for (long step = 1; step <= steps; step++) {
        halo_exchange((rank + size - 1) % size, (rank + 1) % size);
        if (step % STEPS_PER_REDUCTION == 0)
            residual_reduce();
    }
    if (rank == 0)
        printf("%.9f seconds, %ld calls\n", MPI_Wtime() - start,
               steps * CALLS_PER_EXCHANGE + steps / STEPS_PER_REDUCTION);
    MPI_Finalize();
    return 0;
}
