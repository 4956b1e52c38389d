/* Prints the nanoseconds that each of two threads spends on one empty construct: constructs REPEATS */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 2 };

static void nothing(void)
{
    __asm__ volatile("");
}

static void regions_run(long repeats)
{
    for (long i = 0; i < repeats; i++) {
#pragma omp parallel num_threads(THREADS)
        nothing();
    }
}

static void barriers_run(long repeats)
{
#pragma omp parallel num_threads(THREADS)
    for (long i = 0; i < repeats; i++) {
#pragma omp barrier
    }
}

static void tasks_run(long repeats)
{
#pragma omp parallel num_threads(THREADS)
    for (long i = 0; i < repeats; i++) {
#pragma omp task
        nothing();
    }
}

static void locks_run(long repeats)
{
#pragma omp parallel num_threads(THREADS)
    {
        omp_lock_t own;
        omp_init_lock(&own);
        for (long i = 0; i < repeats; i++) {
            omp_set_lock(&own);
            omp_unset_lock(&own);
        }
        omp_destroy_lock(&own);
    }
}

static void construct_time(const char *name, void (*run)(long), long repeats)
{
    run(repeats / 10);
    double start = omp_get_wtime();
    run(repeats);
    printf("%s: %.1f\n", name, (omp_get_wtime() - start) * 1e9 / (double)repeats);
}

int main(int argc, char **argv)
{
    long repeats = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (repeats <= 0) {
        fputs("usage: constructs REPEATS\n", stderr);
        return 2;
    }
    construct_time("parallel region", regions_run, repeats);
    construct_time("barrier", barriers_run, repeats);
    construct_time("task", tasks_run, repeats);
    construct_time("uncontended omp_lock_t", locks_run, repeats);
    return 0;
}
