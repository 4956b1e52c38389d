/* The network of patan-mpi. An error of MPI's own ends the job, as is its default. */
#include <mpi.h>
#include <stdlib.h>

#include "analyzer/exchange/network.h"

/* MPI counts in an int. */
enum { LONGEST_MESSAGE = 1 << 30 };

struct heading {
    int64_t size, number;
};

typedef ARRAY(MPI_Request) request_array;

static void transfer_start(request_array *requests, const byte_array *bytes, int peer, bool sends)
{
    for (size_t done = 0; done < bytes->count; done += LONGEST_MESSAGE) {
        int size = (int)MIN(bytes->count - done, LONGEST_MESSAGE);
        if (sends)
            MPI_Isend(bytes->items + done, size, MPI_BYTE, peer, 0, MPI_COMM_WORLD, array_push(requests));
        else
            MPI_Irecv(bytes->items + done, size, MPI_BYTE, peer, 0, MPI_COMM_WORLD, array_push(requests));
    }
}

static void swap(const struct network *network, const byte_array *out, byte_array *in, int64_t number, int64_t *numbers)
{
    g_autofree struct heading *headings = g_new(struct heading, network->worker_count);
    for (uint32_t worker = 0; worker < network->worker_count; worker++)
        headings[worker] = (struct heading){(int64_t)out[worker].count, number};
    MPI_Alltoall(MPI_IN_PLACE, 2, MPI_INT64_T, headings, 2, MPI_INT64_T, MPI_COMM_WORLD);
    request_array requests = {0};
    for (uint32_t worker = 0; worker < network->worker_count; worker++) {
        if (worker == network->worker)
            continue;
        numbers[worker] = headings[worker].number;
        in[worker].count = headings[worker].size;
        array_reserve(&in[worker], in[worker].count);
        transfer_start(&requests, &in[worker], (int)worker, false);
        transfer_start(&requests, &out[worker], (int)worker, true);
    }
    array_each (request, &requests)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    array_free(&requests);
}

/* ---- Passing on ---- */

struct delivery {
    MPI_Request request;
    byte_array bytes;
};

static ARRAY(struct delivery) deliveries;
/* Messages sent and received: by this worker, as given to the count that is under way, and by all at the last one. */
static int64_t own_counts[2], counts[2], last_counts[2] = {-1, -1};
static MPI_Request counting = MPI_REQUEST_NULL;
/* A worker may learn of the end and start the next chain before another has learnt of it. */
static int chain_tag = 1;

static void deliveries_retire(bool waits)
{
    size_t kept = 0;
    array_each (delivery, &deliveries) {
        int is_done = false;
        do
            MPI_Test(&delivery->request, &is_done, MPI_STATUS_IGNORE);
        while (waits && !is_done);
        if (is_done)
            array_free(&delivery->bytes);
        else
            deliveries.items[kept++] = *delivery;
    }
    deliveries.count = kept;
}

/* Counted in words, so that a message may hold 16 GiB. */
static bool message_receive(byte_array *in)
{
    int is_there, words;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, chain_tag, MPI_COMM_WORLD, &is_there, &status);
    if (!is_there)
        return false;
    MPI_Get_count(&status, MPI_INT64_T, &words);
    MPI_Recv(bytes_extend(&in[status.MPI_SOURCE], words * sizeof(int64_t)), words, MPI_INT64_T, status.MPI_SOURCE,
             chain_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    own_counts[1]++;
    return true;
}

/* All is over if two counts in a row find the same number of messages, all of them received. */
static bool count_finds_end(void)
{
    if (counting == MPI_REQUEST_NULL) {
        memcpy(counts, own_counts, sizeof counts);
        MPI_Iallreduce(MPI_IN_PLACE, counts, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, &counting);
    }
    int is_done;
    MPI_Test(&counting, &is_done, MPI_STATUS_IGNORE);
    if (!is_done)
        return false;
    bool is_end = counts[0] == counts[1] && memcmp(counts, last_counts, sizeof counts) == 0;
    last_counts[0] = is_end ? -1 : counts[0];
    last_counts[1] = counts[1];
    return is_end;
}

static bool pass_on(const struct network *network, byte_array *out, byte_array *in)
{
    deliveries_retire(false);
    for (uint32_t worker = 0; worker < network->worker_count; worker++) {
        if (!out[worker].count)
            continue;
        struct delivery *delivery = array_push(&deliveries);
        delivery->bytes = out[worker];
        out[worker] = (byte_array){0};
        MPI_Isend(delivery->bytes.items, (int)(delivery->bytes.count / sizeof(int64_t)), MPI_INT64_T, (int)worker,
                  chain_tag, MPI_COMM_WORLD, &delivery->request);
        own_counts[0]++;
    }
    while (!message_receive(in)) {
        if (count_finds_end()) {
            deliveries_retire(true);
            chain_tag = 3 - chain_tag;
            return false;
        }
    }
    while (message_receive(in))
        continue;
    return true;
}

static void leave(void)
{
    MPI_Finalize();
}

const struct network *network_join(void)
{
    static struct network network = {.swap = swap, .pass_on = pass_on};
    int provided, rank, size, neighbours;
    MPI_Comm machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    atexit(leave);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Comm_free(&machine);
    network.worker = rank;
    network.worker_count = size;
    network.neighbours = neighbours;
    return &network;
}
