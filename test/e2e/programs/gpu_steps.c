/* gpu_steps STEPS MILLISECONDS WAY...: a step computes, and then waits in CALL in each way; all ranks but 0 briefly. */
#include <stdlib.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int CALL(const char *way, int milliseconds);

static long cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static __attribute__((noinline)) void prepare(void)
{
    for (long end = cpu_microseconds() + 2000; cpu_microseconds() < end;)
        for (volatile int i = 0; i < 100000; i++) {
        }
}

static __attribute__((noinline)) void offload(char **ways, int milliseconds)
{
    for (; *ways; ways++)
        if (CALL(*ways, milliseconds) != 0)
            abort();
}

int main(int argc, char **argv)
{
    int rank = 0;
    if (argc < 3)
        return 2;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        prepare();
        offload(argv + 3, rank == 0 ? (int)strtol(argv[2], NULL, 10) : 1);
#ifdef WITH_MPI
        /* The many calls are for a budget to leave out. */
        for (int i = 0; i < WITH_MPI; i++)
            MPI_Barrier(MPI_COMM_SELF);
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
