/* long_jobs CASE STEPS: programs with many short calls, and waiting that varies. The work is the same in every run. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAG_RESULT, TAG_JOB, UNIT = 2000 };

static volatile double sink;

static inline __attribute__((always_inline)) void compute(long units)
{
    double x = 1;
    for (long i = 0; i < units * UNIT; i++)
        x = x * 1.0000001 + 1e-9;
    sink = x;
}

/* From 0 to 15, and 64 times as much in one step of 256. */
static long uneven(long step)
{
    unsigned long hash = (unsigned long)step * 0x9e3779b97f4a7c15UL;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9UL;
    return (long)(hash >> 60) * ((hash >> 40 & 255) ? 1 : 64);
}

#define WORK(name)                                         \
    static __attribute__((noinline)) void name(long units) \
    {                                                      \
        compute(units);                                    \
        __asm__ volatile("# " #name);                      \
    }
WORK(prepare)
WORK(solve)
WORK(refine)

static void master_and_workers(int rank, int size, long steps)
{
    long job = 0;
    for (long next = 0; rank == 0 && next < steps + size - 1; next++) {
        MPI_Status status;
        MPI_Recv(&job, 1, MPI_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        prepare(12);
        job = next < steps ? next : -1;
        MPI_Send(&job, 1, MPI_LONG, status.MPI_SOURCE, TAG_JOB, MPI_COMM_WORLD);
    }
    while (rank > 0 && job >= 0) {
        solve(uneven(job) / 2);
        MPI_Send(&job, 1, MPI_LONG, 0, TAG_RESULT, MPI_COMM_WORLD);
        MPI_Recv(&job, 1, MPI_LONG, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void tasks(long steps)
{
#pragma omp parallel
#pragma omp single
    for (long step = 0; step < steps; step++) {
        prepare(20);
        for (long i = 0; i < 3; i++) {
#pragma omp task
            solve(4 + uneven(3 * step + i));
        }
#pragma omp taskwait
    }
}

/* Healthy, until rank 0 has three times the work in the last tenth of the time. */
static void late_trouble(int rank, long steps)
{
    for (long step = 0; step < steps; step++) {
        double sum = 0;
        solve(8);
        if (rank == 0 && step >= steps - steps / 28)
            refine(16);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: long_jobs master|tasks|late STEPS\n", stderr);
        return 2;
    }
    int rank, size, provided;
    long steps = strtol(argv[2], NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "master") == 0)
        master_and_workers(rank, size, steps);
    else if (strcmp(argv[1], "tasks") == 0)
        tasks(steps);
    else
        late_trouble(rank, steps);
    return MPI_Finalize();
}
