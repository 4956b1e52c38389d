/* A worker's idle time counts for the call path that its master is in. */
#include "analyzer/replay/profile.h"

struct idling {
    const struct trace *trace;
    const struct location *master, *worker;
    struct sum_table *table;
    stretch_array gaps; /* Of either. */
};

/* Evaluates the expression for the part `stay` of each of a location's stays, at `node`, that lies within a stretch. */
#define EACH_STAY(location, within, expression)                                                      \
    for (size_t last = (location)->timeline.entries.count - 1,                                       \
                i = timeline_search(&(location)->timeline, 0, last, (within).from);                  \
         i < last && (location)->timeline.entries.items[i].time < (within).until; i++) {             \
        const struct entry *entry = &(location)->timeline.entries.items[i];                          \
        struct stretch stay = {MAX(entry->time, (within).from), MIN(entry[1].time, (within).until)}; \
        uint32_t node = entry->node;                                                                 \
        if (stay.from < stay.until)                                                                  \
            (expression);                                                                            \
    }

static void idle_add(const struct idling *idling, uint32_t node, patan_time time, struct stretch when)
{
    bool in_team = idling->trace->tree.nodes.items[idling->master->tree.nodes.items[node].callpath].in_team;
    sum_table_spread(idling->table, in_team ? METRIC_OMP_LIMITED_PARALLELISM : METRIC_OMP_IDLE_THREADS, node, time,
                     when);
}

static void idle_between_gaps(const struct idling *idling, patan_time from, patan_time until)
{
    for (size_t next = array_count_leading(gap, &idling->gaps, gap->until <= from); from < until; next++) {
        struct stretch gap = next < idling->gaps.count ? idling->gaps.items[next] : (struct stretch){until, until};
        struct stretch idle = {from, MIN(gap.from, until)};
        EACH_STAY(idling->master, idle, idle_add(idling, node, stay.until - stay.from, stay))
        from = gap.until;
    }
}

/* The call path of the outermost parallel region around a node; else OUTSIDE. */
static uint32_t region_around(const struct idling *idling, const struct location *location, uint32_t node)
{
    const struct call_node *callpaths = idling->trace->tree.nodes.items;
    uint32_t region = OUTSIDE;
    for (uint32_t path = location->tree.nodes.items[node].callpath; callpaths[path].in_team;
         path = callpaths[path].parent)
        region = path;
    return region;
}

struct region_times {
    patan_time master, idle;
};

static void idle_add_share(const struct idling *idling, uint32_t node, struct stretch stay, struct region_times *left)
{
    patan_time share = (patan_time)((__int128)MAX(left->idle, 0) * (stay.until - stay.from) / left->master);
    left->master -= stay.until - stay.from;
    left->idle -= share;
    if (share > 0)
        idle_add(idling, node, share, stay);
}

/* A gap's stays are in no real order. But the worker was idle for as long as its master was in a region without it. */
static void idle_in_gap(const struct idling *idling, struct stretch gap)
{
    ARRAY(struct region_times) times = {0};
    struct id_map index_by_region = {0};
#define TIMES(location) array_find_or_add(&times, &index_by_region, region_around(idling, location, node), 0, 0)
    EACH_STAY(idling->master, gap, TIMES(idling->master)->master += stay.until - stay.from)
    array_each (region, &times)
        region->idle = region->master;
    EACH_STAY(idling->worker, gap, TIMES(idling->worker)->idle -= node == OUTSIDE ? 0 : stay.until - stay.from)
    EACH_STAY(idling->master, gap, idle_add_share(idling, node, stay, TIMES(idling->master)))
    array_free(&times);
    id_map_free(&index_by_region);
}

void profile_idle_worker(const struct trace *trace, const struct location *worker, struct sum_table *table)
{
    struct idling idling = {trace, &trace->locations.items[worker->master], worker, table, {0}};
    gaps_gather(&idling.gaps, idling.master);
    gaps_gather(&idling.gaps, worker);
    gaps_unite(&idling.gaps, 0);
    sum_table_follow(table, idling.master);
    patan_time idle_since = INT64_MIN;
    bool idle = true;
    array_each (entry, &worker->timeline.entries) {
        if (idle && entry->node != OUTSIDE)
            idle_between_gaps(&idling, idle_since, entry->time);
        if (!idle)
            idle_since = entry->time;
        idle = entry->node == OUTSIDE;
    }
    idle_between_gaps(&idling, idle ? idle_since : INT64_MAX, INT64_MAX);
    array_each (gap, &idling.gaps)
        idle_in_gap(&idling, *gap);
    array_free(&idling.gaps);
    sum_table_sum_upwards(table, 0, TIME_KIND_COUNT);
}
