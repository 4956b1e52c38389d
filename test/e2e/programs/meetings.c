/* Barriers and reductions over a second, at which the ranks take turns at coming late. */
#include "scenario.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = rank_in(WORLD), sum = 0;
    for (int i = 0; i < 100; i++) {
        if (i % 2 == rank)
            usleep(10000);
        if (i % 4 < 2)
            MPI_Barrier(WORLD);
        else
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    }
    return MPI_Finalize();
}
