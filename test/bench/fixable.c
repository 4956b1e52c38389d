/* fixable CASE [fixed]: a program with one trouble, or with that mended. It prints the seconds of its work. */
#include <mpi.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 40, UNIT = 1000000, ROWS = 200, LARGE_MESSAGE = 1 << 20 };

static int rank;
static bool is_fixed;
static _Thread_local volatile double state = 1;

/* Each has a loop of its own, in which every step needs the last, so that a busy neighbouring core hardly slows it. */
#define WORK(name, factor)                                   \
    static __attribute__((noinline)) void name(double units) \
    {                                                        \
        double value = state;                                \
        for (long i = (long)(units * UNIT); i > 0; i--)      \
            value = value * (factor) + 0.25;                 \
        state = value;                                       \
    }

WORK(solve, 0.5)
WORK(refine, 0.6)

static void reduce(void)
{
    double value = state;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* The rows of a triangle. */
static void schedule(void)
{
    omp_set_schedule(is_fixed ? omp_sched_dynamic : omp_sched_static, 0);
#pragma omp parallel for schedule(runtime)
    for (int row = 0; row < ROWS; row++)
        solve(0.3 * (ROWS - row) / ROWS);
}

static void serial(void)
{
    if (!is_fixed)
        refine(12);
#pragma omp parallel
    {
        refine(is_fixed ? 6 : 0);
        solve(8);
    }
}

/* Without the barrier, rank 0 starts the next step while rank 1 does this one. */
static void relay(void)
{
    double value = state;
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    solve(10);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    if (!is_fixed)
        MPI_Barrier(MPI_COMM_WORLD);
}

/* Balancing either alone makes the step longer. */
static void hidden(void)
{
    solve(is_fixed ? 12.25 : rank == 0 ? 24 : 0.5);
    refine(is_fixed ? 7 : rank == 1 ? 13.5 : 0.5);
    reduce();
}

static void root(void)
{
    double value = state;
    refine(is_fixed ? 6 : rank == 0 ? 12 : 0);
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    solve(8);
    reduce();
}

static void blocking(void)
{
    static char buffer[LARGE_MESSAGE];
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0 && is_fixed)
        MPI_Isend(buffer, sizeof buffer, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    else if (rank == 0)
        MPI_Send(buffer, sizeof buffer, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    solve(10);
    if (rank == 1)
        MPI_Recv(buffer, sizeof buffer, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    reduce();
}

static void hot(void)
{
    solve(is_fixed ? 7 : 14);
    refine(6);
    reduce();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(void);
    } cases[] = {{"schedule", schedule}, {"serial", serial},     {"relay", relay}, {"hidden", hidden},
                 {"root", root},         {"blocking", blocking}, {"hot", hot}};
    size_t chosen = 0, count = sizeof cases / sizeof *cases;
    while (argc > 1 && chosen < count && strcmp(argv[1], cases[chosen].name) != 0)
        chosen++;
    if (argc < 2 || chosen == count)
        return EXIT_FAILURE;
    is_fixed = argc > 2;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++)
        cases[chosen].step();
    reduce();
    if (rank == 0)
        printf("Loop time of %f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
