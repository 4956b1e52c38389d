#include "recorder/finisher/parallel/rank_pool.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>

/* libotf2 keeps a file open for each location, with a buffer of up to 4 MiB. A rank that has more runs alone. */
enum { OPEN_LOCATIONS_MAX = 128 };
/* Under `ulimit -v`: so much of the limit for each location, and for each thread with its stack. */
enum { LOCATION_ADDRESS_SPACE = 16 << 20, THREAD_ADDRESS_SPACE = 64 << 20 };

struct rank_pool {
    GFunc function;
    void *shared;
    struct rank *ranks;
    uint64_t next, count, step;
    GMutex lock;
    GCond has_room;
    unsigned open_locations, open_locations_max;
};

static unsigned rank_count_locations(const struct rank *rank)
{
    return 1 + (rank->process ? rank->process->threads->len : 0);
}

static void *pool_work(void *data)
{
    struct rank_pool *pool = data;
    g_mutex_lock(&pool->lock);
    while (pool->next < pool->count) {
        struct rank *rank = &pool->ranks[pool->next];
        unsigned locations = rank_count_locations(rank);
        if (pool->open_locations > 0 && pool->open_locations + locations > pool->open_locations_max) {
            g_cond_wait(&pool->has_room, &pool->lock);
            continue;
        }
        pool->next += pool->step;
        pool->open_locations += locations;
        g_mutex_unlock(&pool->lock);
        pool->function(rank, pool->shared);
        g_mutex_lock(&pool->lock);
        pool->open_locations -= locations;
        g_cond_broadcast(&pool->has_room);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

/* A launcher may have bound this process to a few of the node's processors. */
static unsigned processors_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : g_get_num_processors();
}

void ranks_run(GFunc function, struct rank *ranks, uint32_t count, struct share share, void *shared)
{
    /* The threads of one rank are converted together, however many they are. */
    struct rlimit files, space = {RLIM_INFINITY, RLIM_INFINITY};
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* malloc would set 64 MiB aside for each thread, and crawl once it cannot. */
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);

    struct rank_pool pool = {function,
                             shared,
                             ranks,
                             share.index,
                             count,
                             share.count,
                             .open_locations_max = MIN(OPEN_LOCATIONS_MAX, space.rlim_cur / LOCATION_ADDRESS_SPACE)};
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.has_room);
    uint64_t wanted = MIN(processors_count(), space.rlim_cur / THREAD_ADDRESS_SPACE);
    wanted = MIN(wanted, count / share.count + (share.index < count % share.count));
    /* This thread works too, so it is no failure if no other can be started. */
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (GThread *thread; threads->len + 1 < wanted && (thread = g_thread_try_new(NULL, pool_work, &pool, NULL));)
        g_ptr_array_add(threads, thread);
    pool_work(&pool);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_cond_clear(&pool.has_room);
    g_mutex_clear(&pool.lock);
}
