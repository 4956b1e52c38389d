#include "recorder/finisher/parallel/rank_pool.h"

#include <sched.h>
#include <sys/resource.h>

/* libotf2 keeps a file open for each location, with a buffer of up to 4 MiB. A rank that has more runs alone. */
enum { OPEN_LOCATIONS_MAX = 128 };

struct rank_pool {
    GFunc function;
    void *shared;
    GMutex lock;
    GCond has_room;
    unsigned open_locations;
};

static unsigned rank_count_locations(const struct rank *rank)
{
    return 1 + (rank->process ? rank->process->threads->len : 0);
}

static void pool_work(void *rank, void *data)
{
    struct rank_pool *pool = data;
    pool->function(rank, pool->shared);
    g_mutex_lock(&pool->lock);
    pool->open_locations -= rank_count_locations(rank);
    g_cond_signal(&pool->has_room);
    g_mutex_unlock(&pool->lock);
}

static void pool_admit(struct rank_pool *pool, unsigned locations)
{
    g_mutex_lock(&pool->lock);
    while (pool->open_locations > 0 && pool->open_locations + locations > OPEN_LOCATIONS_MAX)
        g_cond_wait(&pool->has_room, &pool->lock);
    pool->open_locations += locations;
    g_mutex_unlock(&pool->lock);
}

/* A launcher may have bound this process to a few of the node's processors. */
static int processors_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : (int)g_get_num_processors();
}

void ranks_run(GFunc function, struct rank *ranks, uint32_t count, struct share share, void *shared)
{
    /* The threads of one rank are converted together, however many they are. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    struct rank_pool pool = {.function = function, .shared = shared};
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.has_room);
    GThreadPool *threads = g_thread_pool_new(pool_work, &pool, processors_count(), FALSE, NULL);
    for (uint32_t i = share.index; i < count; i += share.count) {
        pool_admit(&pool, rank_count_locations(&ranks[i]));
        g_thread_pool_push(threads, &ranks[i], NULL);
    }
    g_thread_pool_free(threads, FALSE, TRUE);
    g_cond_clear(&pool.has_room);
    g_mutex_clear(&pool.lock);
}
