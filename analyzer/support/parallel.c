#include "analyzer/support/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

struct loop {
    parallel_task *task;
    void *context;
    uint32_t count;
    atomic_uint_fast64_t next;
};

static void *loop_work(void *data)
{
    struct loop *loop = data;
    for (uint64_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->task(index, loop->context);
    return NULL;
}

void parallel_for(unsigned threads, uint32_t count, parallel_task *task, void *context)
{
    struct loop loop = {.task = task, .context = context, .count = count};
    g_autofree pthread_t *helpers = g_new(pthread_t, threads);
    unsigned started = 0;
    while (started + 1 < MIN(threads, count) && pthread_create(&helpers[started], NULL, loop_work, &loop) == 0)
        started++;
    loop_work(&loop);
    while (started)
        pthread_join(helpers[--started], NULL);
}

struct queue {
    parallel_task *task, *then;
    void *context;
    GMutex lock;
    GCond moved;
    uint32_t turn;
};

/* Indices are handed out in order, so the one whose turn it is has always been begun. */
static void queue_work(uint32_t index, void *data)
{
    struct queue *queue = data;
    queue->task(index, queue->context);
    g_mutex_lock(&queue->lock);
    while (queue->turn != index)
        g_cond_wait(&queue->moved, &queue->lock);
    queue->then(index, queue->context);
    queue->turn++;
    g_cond_broadcast(&queue->moved);
    g_mutex_unlock(&queue->lock);
}

void parallel_for_ordered(unsigned threads, uint32_t count, parallel_task *task, parallel_task *then, void *context)
{
    parallel_for(threads, count, queue_work, &(struct queue){.task = task, .then = then, .context = context});
}
