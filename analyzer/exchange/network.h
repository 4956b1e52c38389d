/*
 * The workers of an analysis, and the operations between them. patan is a single worker; under patan-mpi each MPI
 * process is one. All workers call the functions here in the same order.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "analyzer/support/array.h"
#include "analyzer/support/failure.h"

struct network {
    uint32_t worker, worker_count;
    uint32_t neighbours; /* The workers on this machine, with this one. */
    /*
     * Sends out[w] to each other worker w, and replaces in[w] by what w sent. Each worker also gives all of them a
     * number, and gets theirs in `numbers`. A single worker needs none.
     */
    void (*swap)(const struct network *network, const byte_array *out, byte_array *in, int64_t number,
                 int64_t *numbers);
    /*
     * Takes over and sends what is in `out`, and waits until `in` holds something from some other worker. Returns
     * false, on all workers, once all of them wait and nothing is on its way.
     */
    bool (*pass_on)(const struct network *network, byte_array *out, byte_array *in);
};

/* The program's own network, which the build chooses. It lasts until the exit. */
const struct network *network_join(void);

extern const struct network network_alone;

/* The first worker collects the cube, and speaks for all. */
static inline bool network_leads(const struct network *network)
{
    return network->worker == 0;
}

int64_t network_sum(const struct network *network, int64_t number);
int64_t network_max(const struct network *network, int64_t number);

static inline int64_t network_min(const struct network *network, int64_t number)
{
    return ~network_max(network, ~number);
}

enum reduction { REDUCE_SUM, REDUCE_MAX, REDUCE_MIN };

/* Combines each number with the same one of all other workers. */
void network_reduce_each(const struct network *network, int64_t *numbers, size_t count, enum reduction reduction);

/* Whether all succeeded. If not, everyone's error is that of the first worker that failed. */
bool network_agree(const struct network *network, bool succeeded, GError **error);

/* All workers' bytes, one after the other: for everyone, or else for the leader alone. */
byte_array network_join_bytes(const struct network *network, const void *data, size_t size, bool for_all);

#define network_join_array(network, array, for_all)                                                        \
    do {                                                                                                   \
        if ((network)->worker_count == 1)                                                                  \
            break;                                                                                         \
        byte_array all_ =                                                                                  \
            network_join_bytes(network, (array)->items, (array)->count * sizeof *(array)->items, for_all); \
        (array)->count = all_.count / sizeof *(array)->items;                                              \
        array_reserve(array, (array)->count);                                                              \
        if (all_.count && (array)->items)                                                                  \
            memcpy((array)->items, all_.items, all_.count);                                                \
        array_free(&all_);                                                                                 \
    } while (0)

/* Replaces an array of plain data by all workers' arrays, in the order of the workers. */
#define network_share(network, array) network_join_array(network, array, true)

/* The same for the leader; the others' arrays become empty. */
#define network_gather(network, array) network_join_array(network, array, false)

/* Bytes to and from each worker, for algorithms that go in rounds. */
struct post {
    const struct network *network;
    byte_array *out, *in;
    int64_t *numbers;
};

struct post post_new(const struct network *network);
void post_free(struct post *post);

/* Delivers and empties `out`, this worker's own too. Returns whether any worker had anything to send. */
bool post_deliver(struct post *post);

/*
 * For chains of cause and effect, in which a worker should go on as soon as it has something, and not when all have.
 * Records are whole words of 8 bytes, and none goes to this worker itself. Returns false when nothing is left to do
 * anywhere.
 */
bool post_pass_on(struct post *post);

#define post_each(type, record, from, post)                                    \
    for (uint32_t(from) = 0; (from) < (post)->network->worker_count; (from)++) \
        bytes_each (type, record, &(post)->in[from])
