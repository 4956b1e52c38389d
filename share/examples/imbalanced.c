/*
 * A time-stepping code with one flaw: rank 2 also refines its mesh in every step, and everyone else waits for it. The
 * work is sleep, so that the result is the same on a laptop and on a cluster.
 */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { STEPS = 40, HALO = 256 };

static void solve(void)
{
    usleep(10000);
}

static void refine(void)
{
    usleep(20000);
}

static void exchange_halo(int rank, int size)
{
    static double edge[HALO], halo[HALO];
    MPI_Sendrecv(edge, HALO, MPI_DOUBLE, (rank + 1) % size, 0, halo, HALO, MPI_DOUBLE, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double reduce_residual(double residual)
{
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return residual;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double residual = 1;
    for (int step = 0; step < STEPS; step++) {
        solve();
        if (rank == 2)
            refine();
        exchange_halo(rank, size);
        residual = reduce_residual(residual / 2);
    }
    if (rank == 0)
        printf("residual after %d steps: %g\n", STEPS, residual);
    return MPI_Finalize();
}
