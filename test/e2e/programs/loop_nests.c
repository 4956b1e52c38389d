/* Two loop nests in one function, of which the second calls exp(). Prints the CPU seconds of each. Also valid C++. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { SIZE = 1000 };
double field[SIZE], spent[2];

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) void relax(int sweeps, int size)
{
    double start = cpu_seconds();
    for (int j = 0; j < 8 * sweeps; j++) /* first outer */
        for (int i = 1; i < size; i++)   /* first inner */
            field[i] = 0.5 * field[i - 1] + 1e-4 * j;
    double middle = cpu_seconds();
    for (int j = 0; j < sweeps; j++)   /* second outer */
        for (int i = 0; i < size; i++) /* second inner */
            field[i] = exp(-field[i]);
    spent[0] += middle - start;
    spent[1] += cpu_seconds() - middle;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    while (spent[0] + spent[1] < 0.6) {
        relax(1000 * argc, SIZE - argc);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("%f %f\n", spent[0], spent[1]);
    return MPI_Finalize();
}
