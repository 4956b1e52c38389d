/* Each of six ranks waits in another call, for something that never comes, until the alarm ends it. */
#include "scenario.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    int values[2] = {0};
    MPI_Request requests[3];
    MPI_Win window;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD);
    alarm(3);
    switch (rank_in(WORLD)) {
    case 0:
        MPI_Ssend(values, 1, MPI_INT, 1, 7, WORLD);
        break;
    case 1:
        MPI_Probe(MPI_ANY_SOURCE, 8, WORLD, MPI_STATUS_IGNORE);
        break;
    case 2:
        MPI_Irecv(&values[0], 1, MPI_INT, 3, MPI_ANY_TAG, WORLD, &requests[0]);
        MPI_Issend(&values[1], 1, MPI_INT, 0, 9, WORLD, &requests[1]);
        MPI_Ibarrier(WORLD, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        break;
    case 3:
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
        break;
    case 4:
        MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
        break;
    default:
        break;
    }
    MPI_Finalize();
    return 0;
}
