#include "team_of_workers.h"

#include <pthread.h>

struct worker {
    struct network network; /* First, so that it leads back here. */
    struct worker *all;
    pthread_barrier_t *barrier;
    void (*job)(const struct network *, void *);
    void *context;
    const byte_array *out;
    int64_t number;
};

static void swap(const struct network *network, const byte_array *out, byte_array *in, int64_t number, int64_t *numbers)
{
    struct worker *self = (struct worker *)network;
    self->out = out;
    self->number = number;
    pthread_barrier_wait(self->barrier);
    for (uint32_t other = 0; other < network->worker_count; other++) {
        if (other == network->worker)
            continue;
        const byte_array *sent = &self->all[other].out[network->worker];
        in[other].count = 0;
        bytes_append(&in[other], sent->items, sent->count);
        numbers[other] = self->all[other].number;
    }
    pthread_barrier_wait(self->barrier);
}

/* In steps, which is slower than MPI's way but gives the same. */
static bool pass_on(const struct network *network, byte_array *out, byte_array *in)
{
    g_autofree int64_t *numbers = g_new0(int64_t, network->worker_count);
    size_t sent = 0;
    for (uint32_t other = 0; other < network->worker_count; other++)
        sent += out[other].count;
    swap(network, out, in, (int64_t)sent, numbers);
    for (uint32_t other = 0; other < network->worker_count; other++) {
        out[other].count = 0;
        sent += numbers[other];
    }
    return sent;
}

static void *worker_run(void *data)
{
    struct worker *worker = data;
    worker->job(&worker->network, worker->context);
    return NULL;
}

void workers_run(uint32_t count, void (*job)(const struct network *network, void *context), void *context)
{
    pthread_barrier_t barrier;
    g_autofree struct worker *workers = g_new(struct worker, count);
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    pthread_barrier_init(&barrier, NULL, count);
    for (uint32_t i = 0; i < count; i++)
        workers[i] = (struct worker){{i, count, count, swap, pass_on}, workers, &barrier, job, context, NULL, 0};
    for (uint32_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, worker_run, &workers[i]);
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
}
