/* A process spawns a copy of itself, and the two meet on the inter-communicator and on its merger. */
#include "scenario.h"

int main(int argc, char **argv)
{
    MPI_Comm bridge, merged;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&bridge);
    if (bridge == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &bridge, MPI_ERRCODES_IGNORE);
    MPI_Barrier(bridge);
    MPI_Intercomm_merge(bridge, 0, &merged);
    MPI_Barrier(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&bridge);
    MPI_Finalize();
    return 0;
}
