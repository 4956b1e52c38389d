/* The main thread posts receives on a communicator that it made, and other threads send and complete them. */
#include "scenario.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 200 };

static MPI_Comm comm;
static MPI_Request requests[THREADS][ROUNDS];

static void *worker(void *own_requests)
{
    int tag = (MPI_Request(*)[ROUNDS])own_requests - requests;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Send(NULL, 0, MPI_BYTE, 1 - rank_in(comm), tag, comm);
        MPI_Wait(&requests[tag][round], MPI_STATUS_IGNORE);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_dup(WORLD, &comm);
    for (int tag = 0; tag < THREADS; tag++) {
        for (int round = 0; round < ROUNDS; round++)
            MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, tag, comm, &requests[tag][round]);
        pthread_create(&threads[tag], NULL, worker, requests[tag]);
    }
    for (int tag = 0; tag < THREADS; tag++)
        pthread_join(threads[tag], NULL);
    MPI_Finalize();
    return 0;
}
