/* mixed_traffic STEPS SCENARIO...: three ranks repeat MPI operations of all kinds, many of which span several steps. */
#include "scenario.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 3, LAG = 5, BYTES = 256 };

static int rank, left, right, step, steps;
static char out[BYTES], in[64][BYTES];

/* The same on all ranks, and different from step to step. */
static int size(int salt)
{
    return (step * 37 + salt * 11) % 7 * 30;
}

SCENARIO messages(void)
{
    static MPI_Request early[LAG], sent[LAG];
    MPI_Request requests[4];
    /* Tags are received in another order than they are sent in, and all are new. */
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in[i], BYTES, MPI_BYTE, left, 1000 + 61 * (2 * step + 1 - i), WORLD, &requests[i]);
    for (int i = 0; i < 2; i++)
        MPI_Isend(out, size(i), MPI_BYTE, right, 1000 + 61 * (2 * step + i), WORLD, &requests[2 + i]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, size(2), MPI_BYTE, left, 2, in[0], BYTES, MPI_BYTE, right, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(out, 8, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);

    /* These are under way for LAG steps, and those are posted for as long. */
    if (step >= LAG) {
        MPI_Recv(in[0], BYTES, MPI_BYTE, left, 3, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&sent[step % LAG], MPI_STATUS_IGNORE);
        MPI_Send(out, size(3), MPI_BYTE, right, 4, WORLD);
        MPI_Wait(&early[step % LAG], MPI_STATUS_IGNORE);
    }
    if (step < steps - LAG) {
        MPI_Issend(out, size(4), MPI_BYTE, right, 3, WORLD, &sent[step % LAG]);
        MPI_Irecv(in[8 + step % LAG], BYTES, MPI_BYTE, MPI_ANY_SOURCE, 4, WORLD, &early[step % LAG]);
    }
}

SCENARIO wildcards(void)
{
    static MPI_Comm comm;
    if (step == 0)
        MPI_Comm_dup(WORLD, &comm);
    MPI_Status status;
    MPI_Message message;
    MPI_Request request;
    if (rank > 0) {
        for (int i = 0; i < 2; i++)
            MPI_Send(out, size(rank + i), MPI_BYTE, 0, (step + i) % 3, comm);
        MPI_Recv(in[0], BYTES, MPI_BYTE, 0, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Recv(in[0], BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status);
    MPI_Recv(in[0], BYTES, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &message, &status);
    MPI_Imrecv(in[1], BYTES, MPI_BYTE, &message, &request);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &message, &status);
    for (int worker = 1; worker < RANKS; worker++)
        MPI_Send(out, 1, MPI_BYTE, worker, step, comm);
    MPI_Mrecv(in[0], BYTES, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO requests(void)
{
    static MPI_Request persistent[2];
    MPI_Request request, many[40];
    if (step % 20 == 0) {
        MPI_Recv_init(in[20], BYTES, MPI_BYTE, MPI_ANY_SOURCE, 5, WORLD, &persistent[0]);
        MPI_Send_init(out, size(5), MPI_BYTE, right, 5, WORLD, &persistent[1]);
    }
    if (step % 2 == 0)
        MPI_Startall(2, persistent);
    else
        MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
    for (int i = 0; step % 20 == 19 && i < 2; i++)
        MPI_Request_free(&persistent[i]);

    MPI_Irecv(in[0], BYTES, MPI_BYTE, left, 6, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isend(out, 1, MPI_BYTE, right, 7, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Irecv(in[0], BYTES, MPI_BYTE, left, 7, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    /* Sends that are complete at once share one handle. */
    int count = step % 10 == 0 ? 40 : 0;
    for (int i = 0; i < count; i++)
        MPI_Isend(out, 2, MPI_BYTE, right, 8, WORLD, &many[i]);
    for (int i = 0; i < count; i++)
        MPI_Recv(in[0], BYTES, MPI_BYTE, left, 8, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(count, many, MPI_STATUSES_IGNORE);
}

SCENARIO collectives(void)
{
    static MPI_Request request = MPI_REQUEST_NULL;
    MPI_Allreduce(out, in[0], size(0), MPI_BYTE, MPI_BOR, WORLD);
    MPI_Bcast(in[0], 8, MPI_BYTE, step % RANKS, WORLD);
    if (step % 3 == 0 || step == steps - 1)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (step % 6 == 0)
        MPI_Ibarrier(WORLD, &request);
    else if (step % 3 == 0)
        MPI_Iallreduce(out, in[21], 8, MPI_BYTE, MPI_BOR, WORLD, &request);
}

/* One lives for a step, and one outlives its parent for several. */
SCENARIO communicators(void)
{
    static MPI_Comm lasting;
    MPI_Comm parent, half;
    MPI_Comm_dup(WORLD, &parent);
    MPI_Comm_split(parent, rank == step % RANKS, -rank, &half);
    MPI_Allreduce(out, in[0], 4, MPI_BYTE, MPI_BOR, half);
    if (step % 7 == 0 && step > 0)
        MPI_Comm_free(&lasting);
    if (step % 7 == 0)
        MPI_Cart_create(parent, 1, &(int){RANKS}, &(int){1}, 0, &lasting);
    MPI_Sendrecv(out, 4, MPI_BYTE, right, 0, in[0], BYTES, MPI_BYTE, left, 0, parent, MPI_STATUS_IGNORE);
    MPI_Comm_free(&half);
    MPI_Comm_free(&parent);
    MPI_Sendrecv(out, 4, MPI_BYTE, right, 0, in[0], BYTES, MPI_BYTE, left, 0, lasting, MPI_STATUS_IGNORE);
    MPI_Neighbor_allgather(out, 4, MPI_BYTE, in[0], 4, MPI_BYTE, lasting);
}

SCENARIO windows(void)
{
    static MPI_Win active, passive;
    static char *memory;
    if (step % 10 == 0) {
        MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, WORLD, &memory, &active);
        MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, WORLD, &memory, &passive);
        MPI_Win_lock_all(0, passive);
    }
    MPI_Group world, origin, target;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, step % 2 ? &left : &right, &origin);
    MPI_Group_incl(world, 1, step % 2 ? &right : &left, &target);
    MPI_Win_fence(0, active);
    MPI_Put(out, size(0), MPI_BYTE, right, 0, size(0), MPI_BYTE, active);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, active);
    MPI_Win_post(origin, 0, active);
    MPI_Win_start(target, 0, active);
    MPI_Get(in[0], 8, MPI_BYTE, step % 2 ? right : left, 0, 8, MPI_BYTE, active);
    MPI_Win_complete(active);
    MPI_Win_wait(active);
    MPI_Fetch_and_op(out, in[0], MPI_INT, right, 0, MPI_SUM, passive);
    MPI_Win_flush(right, passive);
    if (step % 10 == 9) {
        MPI_Win_unlock_all(passive);
        MPI_Win_free(&passive);
        MPI_Win_free(&active);
    }
}

SCENARIO files(void)
{
    static MPI_File file;
    static MPI_Request request;
    if (step % 10 == 0)
        MPI_File_open(WORLD, step % 20 ? "odd.dat" : "even.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    if (step % 2 == 0) {
        MPI_File_write_at_all(file, rank * BYTES, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_iread_at(file, rank * BYTES, in[22], 16, MPI_BYTE, &request);
    } else {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_File_seek(file, 0, MPI_SEEK_SET);
        MPI_File_read_at_all_begin(file, 0, in[0], 8, MPI_BYTE);
        MPI_File_read_at_all_end(file, in[0], MPI_STATUS_IGNORE);
    }
    if (step % 10 == 5)
        MPI_File_sync(file);
    if (step % 10 == 9)
        MPI_File_close(&file);
}

static pthread_barrier_t turn;
static MPI_Request handed[2];

/* It ends the requests that the main thread begins, and shares a channel and the world with that. */
static void *helper_run(void *unused)
{
    for (int i = 0; i < steps; i++) {
        pthread_barrier_wait(&turn);
        MPI_Waitall(2, handed, MPI_STATUSES_IGNORE);
        MPI_Sendrecv(out, 3, MPI_BYTE, right, 10, in[30], BYTES, MPI_BYTE, left, 10, WORLD, MPI_STATUS_IGNORE);
        if (i % 50 == 0)
            MPI_Barrier(WORLD);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

SCENARIO threads(void)
{
    static pthread_t helper;
    if (step == 0) {
        pthread_barrier_init(&turn, NULL, 2);
        pthread_create(&helper, NULL, helper_run, NULL);
    }
    MPI_Irecv(in[31], BYTES, MPI_BYTE, left, 9, WORLD, &handed[0]);
    MPI_Isend(out, size(0), MPI_BYTE, right, 9, WORLD, &handed[1]);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    MPI_Sendrecv(out, 5, MPI_BYTE, right, 10, in[0], BYTES, MPI_BYTE, left, 10, WORLD, MPI_STATUS_IGNORE);
    if (step == steps - 1)
        pthread_join(helper, NULL);
}

/* Rank 0 waits for a request from the start, whose message has the wrong tag. Rank 1 misses it in a barrier, as does 2.
 */
SCENARIO deadlock(void)
{
    static MPI_Request request;
    if (step == 1 && rank == 0)
        MPI_Irecv(in[40], BYTES, MPI_BYTE, 1, 11, WORLD, &request);
    if (step == 1 && rank == 1)
        MPI_Send(out, 1, MPI_BYTE, 0, 12, WORLD);
    if (step < steps - 1)
        return;
    MPI_Barrier(WORLD);
    alarm(1);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

#define NAMED(scenario)     \
    {                       \
#scenario, scenario \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {NAMED(messages), NAMED(wildcards), NAMED(requests), NAMED(collectives), NAMED(communicators),
                     NAMED(windows),  NAMED(files),     NAMED(threads),  NAMED(deadlock)};
    bool has_threads = strcmp(argv[argc - 1], "threads") == 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    rank = rank_in(WORLD);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    steps = atoi(argv[1]);
    for (step = 0; step < steps; step++)
        for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
            for (int chosen = 2; chosen < argc; chosen++)
                if (strcmp(argv[chosen], scenarios[i].name) == 0)
                    scenarios[i].run();
    MPI_Finalize();
}
