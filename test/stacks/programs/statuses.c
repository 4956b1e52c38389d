/* Rank 1 cancels a receive. Then it receives 12 bytes into a larger buffer, with wildcards. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, values[8] = {0};
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        MPI_Isend(values, 3, MPI_INT, 1, 7, MPI_COMM_WORLD, &request);
    } else {
        MPI_Irecv(values, 8, MPI_INT, 0, 9, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Irecv(values, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    }
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
