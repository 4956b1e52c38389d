/*
 * Computation whose division is known. Each function reports the CPU time that it took, as "RANK NAME SECONDS", since
 * that is what preemption does not change.
 */
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STENCIL, REDUCE, EXTRA, FUNCTION_COUNT };

static const char *const names[FUNCTION_COUNT] = {"stencil", "reduce", "extra"};
static _Thread_local double spent[FUNCTION_COUNT];
static _Thread_local volatile double sink = 1;
static long rounds_per_ms;
static int rank;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Reading the clock may cost a thread its time slice, so short calls are taken to last as calibrated. */
#define KERNEL(name, index)                                           \
    static __attribute__((noinline)) void name(double ms)             \
    {                                                                 \
        double start = ms < 5 ? 0 : cpu_seconds(), x = sink;          \
        for (long i = (long)(ms * (double)rounds_per_ms); i > 0; i--) \
            x = x * 0.999 + ((index) + 1);                            \
        sink = x;                                                     \
        spent[index] += ms < 5 ? ms * 1e-3 : cpu_seconds() - start;   \
    }

KERNEL(stencil, STENCIL)
KERNEL(reduce, REDUCE)
KERNEL(extra, EXTRA)

static void calibrate(void)
{
    rounds_per_ms = 400000;
    reduce(10);
    rounds_per_ms = (long)((double)rounds_per_ms * 10e-3 / spent[REDUCE]);
}

/* From 0.75 to 1.25, lest the steps keep time with the kernel's tick. */
static double wobble(int step)
{
    unsigned mixed = (unsigned)step * 2654435761U;
    return 0.75 + (double)((mixed ^ mixed >> 15) * 2246822519U >> 22) / 2048;
}

static void steps(void)
{
    for (int step = 1; step <= 2500; step++) {
        stencil(0.4 * wobble(step));
        if (rank == 1)
            extra(0.4 * wobble(step));
        reduce(0.4 * wobble(step));
        /* On a busy machine, each meeting takes several time slices. */
        MPI_Barrier(step % 100 == 0 ? MPI_COMM_WORLD : MPI_COMM_SELF);
    }
}

static void polls(void)
{
    double start = cpu_seconds();
    for (int step = 0; step < 3000; step++) {
        int flag;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        stencil(0.1);
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    spent[STENCIL] = cpu_seconds() - start;
}

static void sleep_briefly(void)
{
    usleep(4000);
}

static void write_through(void)
{
    static char block[4096];
    int fd = open("checkpoint", O_WRONLY | O_CREAT | O_SYNC, 0600);
    double start = MPI_Wtime() - cpu_seconds();
    /* A file system in memory never blocks. */
    for (int i = 0; i < 50 && MPI_Wtime() - cpu_seconds() < start + 0.004; i++)
        if (write(fd, block, sizeof block) < 0)
            abort();
    close(fd);
}

/* Also reports the time for which it ran and did not run, and the time in `block`. */
static __attribute__((noinline)) void phase(void (*block)(void))
{
    double on = 0, off = 0, blocked = 0;
    for (int step = 0; step < 60; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        /* In this order, a core that is lost at a reading of the CPU clock is counted. */
        off -= MPI_Wtime();
        on -= cpu_seconds();
        stencil(wobble(step));
        blocked -= MPI_Wtime();
        if (rank == 0)
            block();
        blocked += MPI_Wtime();
        on += cpu_seconds();
        off += MPI_Wtime();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d on %f\n%d off %f\n%d blocked %f\n", rank, on, rank, off - on, rank, blocked);
}

static __attribute__((noinline)) void team(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            extra(150);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 20; i++)
            stencil(10);
#pragma omp single
        for (int i = 0; i < 20; i++) {
#pragma omp task
            {
                reduce(10);
                sink++;
            }
        }
    }
    usleep(100000);
}

static void *routine(void *unused)
{
    extra(200);
    return unused;
}

static void run_with_mpi(const char *scenario)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(scenario, "steps") == 0)
        steps();
    else if (strcmp(scenario, "polls") == 0)
        polls();
    else
        phase(strcmp(scenario, "sleep") == 0 ? sleep_briefly : write_through);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    const char *scenario = argv[argc - 1];
    calibrate();
    pthread_t thread;
    if (strcmp(scenario, "team") == 0) {
        team();
    } else if (strcmp(scenario, "thread") == 0) {
        pthread_create(&thread, NULL, routine, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(scenario, "serial") == 0 || strcmp(scenario, "killed") == 0) {
        stencil(300);
        usleep(200000);
        reduce(100);
    } else {
        run_with_mpi(scenario);
    }
    for (int i = 0; i < FUNCTION_COUNT; i++)
        printf("%d %s %f\n", rank, names[i], spent[i]);
    fflush(stdout);
    return strcmp(scenario, "killed") == 0 ? raise(SIGKILL) : 0;
}
