/* Rank 0 comes a second late to an exchange by the MPI 4 function that the argument names. It needs two ranks. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Open MPI 5 has these functions, although it claims only MPI 3. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
int main(int argc, char **argv)
{
    int rank, sent = 21, received = 0;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm comm = MPI_COMM_WORLD;
    if (strcmp(argv[1], "Isendrecv") == 0) {
        MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "Allreduce_init") == 0) {
        MPI_Allreduce_init(&sent, &received, 1, MPI_INT, MPI_MAX, comm, MPI_INFO_NULL, &request);
    } else if (rank == 0) {
        MPI_Psend_init(&sent, 1, 1, MPI_INT, 1, 0, comm, MPI_INFO_NULL, &request);
    } else {
        MPI_Precv_init(&received, 1, 1, MPI_INT, 0, 0, comm, MPI_INFO_NULL, &request);
    }

    MPI_Barrier(comm);
    if (rank == 0)
        sleep(1);
    if (strcmp(argv[1], "Isendrecv") == 0)
        MPI_Isendrecv(&sent, 1, MPI_INT, 1 - rank, 0, &received, 1, MPI_INT, 1 - rank, 0, comm, &request);
    else
        MPI_Start(&request);
    if (strcmp(argv[1], "Psend_init") == 0 && rank == 0)
        MPI_Pready(0, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
    if (rank == 1)
        printf("%d\n", 2 * received);
    return MPI_Finalize();
}
#endif
