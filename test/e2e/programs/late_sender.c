/* Two ranks, of which the first sends a second late. */
#include "scenario.h"

#include <unistd.h>

SCENARIO exchange(void)
{
    int cells[4] = {0};
    MPI_Barrier(WORLD);
    if (rank_in(WORLD) == 0) {
        sleep(1);
        MPI_Send(cells, 4, MPI_INT, 1, 7, WORLD);
    } else {
        MPI_Recv(cells, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    }
}

/* Each ABI keeps this outcome in a field of its own. */
SCENARIO cancel(void)
{
    int cell;
    MPI_Request request;
    MPI_Irecv(&cell, 1, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    exchange();
    cancel();
    MPI_Finalize();
    return 0;
}
