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
