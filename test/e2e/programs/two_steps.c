/* Stands for the reader's own program in the manual's commands. */
#include <mpi.h>
#include <time.h>
#include <tracerec/annotate.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 2; step++) {
        tracerec_iteration(step);
        tracerec_begin("solve");
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        MPI_Barrier(MPI_COMM_WORLD);
        tracerec_end("solve");
    }
    return MPI_Finalize();
}
