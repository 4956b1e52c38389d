/* Each rank writes a file of its own, and all write one through MPI-IO. */
#include <mpi.h>
#include <stdio.h>

static void write_in_reduction(void *in, void *out, int *count, MPI_Datatype *type) // NOLINT: MPI gives the types
{
    (void)in, (void)out, (void)count, (void)type;
    fclose(fopen("callback.dat", "w"));
}

int main(int argc, char **argv)
{
    int rank;
    char name[32];
    MPI_File shared;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "rank%d.dat", rank);
    FILE *own = fopen(name, "w");
    fprintf(own, "%*d", 10 + rank, rank);
    fclose(own);
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &shared);
    MPI_File_write_at_all(shared, (MPI_Offset)rank * 8, name, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&shared);
    MPI_Op operation;
    MPI_Op_create(write_in_reduction, 1, &operation);
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, operation, MPI_COMM_WORLD);
    return MPI_Finalize();
}
