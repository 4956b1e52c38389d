/* Each scenario is one way to use memory. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MB = 1000 * 1000, STEPS = 60 };

static char *volatile kept;

static char *fill(char *block, size_t size)
{
    if (!block)
        exit(3);
    /* A compiler would drop a memset before a free. */
    explicit_bzero(block, size);
    kept = block;
    return block;
}

static void step_end(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 30L * 1000 * 1000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *scenario = argv[1];
    if (strcmp(scenario, "leak") == 0 || strcmp(scenario, "fill") == 0) {
        char *array = scenario[0] == 'f' ? malloc((size_t)STEPS * 2 * MB) : NULL;
        for (size_t step = 0; step < STEPS; step++, step_end())
            if (rank == 1)
                fill(array ? array + step * 2 * MB : malloc(2 * MB), 2 * MB);
        kept = array;
    } else if (strcmp(scenario, "gather") == 0) {
        if (rank == 0)
            free(fill(malloc(200 * MB), 200 * MB));
        for (int step = 0; step < STEPS / 3; step++)
            step_end();
    } else if (strcmp(scenario, "killed") == 0) {
        fill(malloc(200 * MB), 200 * MB);
        step_end();
        step_end();
        if (rank == 1)
            raise(SIGKILL);
        step_end();
    } else if (strcmp(scenario, "exhaust") == 0) {
        for (;;)
            fill(malloc(10 * MB), MB);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%d %ld\n", rank, usage.ru_maxrss * 1024);
    MPI_Finalize();
    return 0;
}
