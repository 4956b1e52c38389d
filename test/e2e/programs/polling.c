/* One rank polls in vain, from two sites. With an argument it then kills itself. */
#include "scenario.h"

#include <signal.h>
#include <unistd.h>

enum { ROUNDS = 200000, NAPS = 20, NAP_US = 2000 };

static MPI_Request request;
static int flag, value;

SCENARIO napping(void)
{
    for (int i = 0; i < NAPS; i++) {
        MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
        usleep(NAP_US);
    }
}

SCENARIO spinning(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Iprobe(0, 6, WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Irecv(&value, 1, MPI_INT, 0, 5, WORLD, &request);
    napping();
    spinning();
    if (argc > 1)
        raise(SIGKILL);
    MPI_Send(&flag, 1, MPI_INT, 0, 5, WORLD);
    for (flag = 0; !flag;)
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
