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

static void leave(void)
{
    MPI_Finalize();
}

const struct network *network_join(void)
{
    static struct network network = {.swap = swap};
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
