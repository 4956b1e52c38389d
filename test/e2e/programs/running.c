/* Two ranks that exchange messages, and then do as the argument says: hang, poll for ever, or go on until told. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *do_nothing(void *unused)
{
    return unused;
}

int main(int argc, char **argv)
{
    int rank, value = 0, has_ended = 0;
    long steps = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        puts("started");
        fflush(stdout);
    }
    if (strcmp(argv[1], "hang") == 0)
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (strcmp(argv[1], "poll") == 0)
        MPI_Iprobe(1 - rank, 7, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
    for (; !has_ended; steps++) {
        for (int i = 0; i < 200; i++)
            MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        pthread_t thread;
        if (steps % 16 == 0 && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
            pthread_join(thread, NULL);
        usleep(2000);
        has_ended = access("end", F_OK) == 0;
        MPI_Bcast(&has_ended, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%ld\n", steps);
    MPI_Finalize();
    return 0;
}
