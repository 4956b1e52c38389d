/* sizes SCENARIO COUNT [CALLS]: programs whose journals grow in different ways. */
#include "tracerec/annotate.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long calls;
static pthread_barrier_t all_started;

static void *exchange(void *unused)
{
    for (long i = 0; i < calls; i++)
        MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    return unused;
}

static void *exchange_and_wait(void *unused)
{
    exchange(NULL);
    pthread_barrier_wait(&all_started);
    return unused;
}

static void threads_run(long count, int together)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_barrier_init(&all_started, NULL, count);
    for (long i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, together ? exchange_and_wait : exchange, NULL) != 0)
            abort();
        if (!together)
            pthread_join(threads[i], NULL);
    }
    for (long i = 0; together && i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

/* Each value of `bits` takes a call path of its own. */
static __attribute__((noinline)) void descend(long bits)
{
    static volatile int count;
    if (bits <= 1) {
        MPI_Barrier(MPI_COMM_SELF);
    } else if (bits % 2) {
        descend(bits / 2);
        count++;
    } else {
        descend(bits / 2);
        count--;
    }
}

/* The request and the region outlast all other records. */
static void steps_run(long count)
{
    int sent = 1, received;
    MPI_Request request;
    tracerec_begin("all steps");
    MPI_Iallreduce(&sent, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    for (long i = 0; i < count; i++)
        MPI_Barrier(MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    tracerec_end("all steps");
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    long count = strtol(argv[2], NULL, 10);
    calls = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    if (strcmp(argv[1], "steps") == 0)
        steps_run(count);
    else if (strcmp(argv[1], "paths") == 0)
        for (long i = 0; i < count; i++)
            descend(i);
    else
        threads_run(count, strcmp(argv[1], "together") == 0);
    puts("done");
    return MPI_Finalize();
}
