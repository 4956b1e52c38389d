/*
 * planted_imbalance SHAPE even|uneven STEPS: three programs on four ranks, each with the same work shared out in two
 * ways. Each rank prints the seconds of its quickest step.
 */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 4, MILLISECOND = 1000 };

static int rank;

static void work(const int *milliseconds, bool even)
{
    int sum = 0;
    for (int i = 0; i < RANKS; i++)
        sum += milliseconds[i];
    usleep(MILLISECOND * (even ? sum / RANKS : milliseconds[rank]));
}

static void reduction(bool even)
{
    int value = 0;
    work((int[]){10, 10, 90, 10}, even);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void halo(bool even)
{
    int edges[2] = {0}, halos[2];
    MPI_Request requests[4];
    work((int[]){0, 10, 30, 100}, even);
    for (int side = 0; side < 2; side++) {
        int peer = (rank + (side ? 1 : RANKS - 1)) % RANKS;
        MPI_Irecv(&halos[side], 1, MPI_INT, peer, side, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(&edges[side], 1, MPI_INT, peer, !side, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void master(bool even)
{
    int order = 0, results[RANKS];
    work((int[]){100, 0, 0, 20}, even);
    MPI_Bcast(&order, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Gather(&order, 1, MPI_INT, results, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void (*step)(bool) = strcmp(argv[1], "reduction") == 0 ? reduction : strcmp(argv[1], "halo") == 0 ? halo : master;
    double quickest = INFINITY;
    for (int i = atoi(argv[3]); i > 0; i--) {
        double start = MPI_Wtime();
        step(strcmp(argv[2], "even") == 0);
        double seconds = MPI_Wtime() - start;
        quickest = seconds < quickest ? seconds : quickest;
    }
    printf("%f\n", quickest);
    return MPI_Finalize();
}
