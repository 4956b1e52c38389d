/* A time-stepping code with one flaw: one rank also refines its mesh in every step, and everyone else waits for it. */
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 100, CELLS = 4096, HALO = 256 };

static double field[CELLS] = {1};

static void solve(void)
{
    for (int sweep = 0; sweep < 200; sweep++)
        for (int i = 1; i < CELLS; i++)
            field[i] = (field[i - 1] + field[i] + 1) / 2;
}

static void refine(void)
{
    for (int level = 0; level < 400; level++)
        for (int i = 1; i < CELLS; i++)
            field[i] = (field[i - 1] + 2 * field[i]) / 3;
}

static void exchange_halo(int rank, int size)
{
    static double halo[HALO];
    MPI_Sendrecv(field, HALO, MPI_DOUBLE, (rank + 1) % size, 0, halo, HALO, MPI_DOUBLE, (rank + size - 1) % size, 0,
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
        if (rank == (size > 2 ? 2 : 1))
            refine();
        exchange_halo(rank, size);
        residual = reduce_residual(residual / 2);
    }
    if (rank == 0)
        printf("residual after %d steps: %g\n", STEPS, residual);
    return MPI_Finalize();
}
