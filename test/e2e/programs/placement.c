/* Even work in short steps, on ranks or on OpenMP threads. With "sleep", it sleeps in place of working. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double work(long count)
{
    volatile double sum = 0;
    for (long i = 0; i < count; i++)
        sum += (double)i / 2;
    return sum;
}

/* The time for which the kernel has kept this thread waiting for a core. */
static double run_delay(void)
{
    char text[80] = "0 0";
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (file) {
        fgets(text, sizeof text, file);
        fclose(file);
    }
    return strtod(strchr(text, ' '), NULL) / 1e9;
}

/* usage: placement STEPS ITERATIONS|sleep [BYTES] */
int main(int argc, char **argv)
{
    int rank, size, provided, bytes = argc > 3 ? atoi(argv[3]) : 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char *halo = calloc(2, bytes + 1);
    double start = MPI_Wtime(), delay = run_delay();
    for (int step = 0; step < atoi(argv[1]); step++) {
        double sum = 0;
        if (strcmp(argv[2], "sleep") == 0)
            nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
#pragma omp parallel reduction(+ : sum)
        sum += work(atol(argv[2]));
        if (bytes)
            MPI_Sendrecv(halo, bytes, MPI_BYTE, (rank + 1) % size, 0, halo + bytes, bytes, MPI_BYTE,
                         (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    printf("%d %f %f\n", rank, MPI_Wtime() - start, run_delay() - delay);
    free(halo);
    return MPI_Finalize();
}
