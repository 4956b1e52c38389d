#include "analyzer/blame/work.h"

#include <string.h>

/* A checkpoint every few entries for each node keeps them to 2 bytes an entry, and an interval's cost to that many
 * steps. */
enum { ENTRIES_PER_NODE = 4, SHORTEST_STRIDE = 64 };

static inline void work_add(struct work *work, const struct call_node *node, patan_time time)
{
    uint32_t callpath = node->callpath;
    if (node->pool != NONE && time > 0) {
        if (!work->pool_times[node->pool])
            *array_push(&work->pools) = node->pool;
        work->pool_times[node->pool] += time;
    }
    if (!work->is_listed[callpath]) {
        work->is_listed[callpath] = true;
        *array_push(&work->callpaths) = callpath;
    }
    work->times[callpath] += time;
}

static void work_clear(struct work *work)
{
    array_each (callpath, &work->callpaths) {
        work->times[*callpath] = 0;
        work->is_listed[*callpath] = false;
    }
    array_each (pool, &work->pools)
        work->pool_times[*pool] = 0;
    work->callpaths.count = work->pools.count = 0;
}

static inline uint32_t wait_node(const struct location *location, const struct detection *wait)
{
    return wait_is_idle(wait) ? OUTSIDE : location->timeline.entries.items[wait->position].node;
}

/* Sums by node first, since an interval comes back to the same few many times. */
static inline void work_note(struct work *work, uint32_t node, patan_time time)
{
    if (!work->node_times[node] && time)
        work->nodes[work->node_count++] = node;
    work->node_times[node] += time;
}

static void work_walk(struct work *work, const struct location *location, const struct vertex *vertex,
                      struct mark start, struct mark end)
{
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *nodes = location->tree.nodes.items;
    struct work local = *work; /* So that the compiler need not reload it after every store. */
    for (uint32_t i = start.position; i < end.position; i++)
        work_note(&local, entries[i].node, entries[i + 1].time - entries[i].time);
    for (uint32_t i = 0; i < local.node_count; i++) {
        work_add(work, &nodes[local.nodes[i]], local.node_times[local.nodes[i]]);
        local.node_times[local.nodes[i]] = 0;
    }
    for (const struct detection *wait = vertex->waits.items + start.waits; start.waits++ < end.waits; wait++)
        work_add(work, &nodes[wait_node(location, wait)], wait->from - wait->until);
}

void work_measure(struct work *work, const struct graph *graph, uint32_t index, struct interval interval)
{
    const struct location *location = &graph->trace->locations.items[index];
    const struct vertex *vertex = &graph->vertices[index];
    work_clear(work);
    work->tree = &location->tree;
    for (uint32_t i = interval.start.waits; graph->trace->devices.count && i < interval.end.waits; i++) {
        const struct detection *wait = &vertex->waits.items[i];
        if (wait_is_for_device(graph, index, wait))
            work_add(work, &(struct call_node){.callpath = moment_callpath(graph->trace, wait->cause), .pool = NONE},
                     wait->until - wait->from);
    }
    if (interval.end.position - interval.start.position <= 2 * vertex->stride) {
        work_walk(work, location, vertex, interval.start, interval.end);
        return;
    }
    uint32_t first = interval.start.position / vertex->stride + 1, last = interval.end.position / vertex->stride;
    size_t width = location->tree.nodes.count;
    const patan_time *before = vertex->checkpoints.items + first * width,
                     *after = vertex->checkpoints.items + last * width;
    work_walk(work, location, vertex, interval.start,
              (struct mark){first * vertex->stride, vertex->checkpoint_waits.items[first]});
    for (size_t node = 0; node < width; node++)
        if (after[node] != before[node])
            work_add(work, &location->tree.nodes.items[node], after[node] - before[node]);
    work_walk(work, location, vertex, (struct mark){last * vertex->stride, vertex->checkpoint_waits.items[last]},
              interval.end);
}

static void work_recall(struct work *work, const struct vertex *proxy, uint32_t wait)
{
    const struct remote_wait *remote_wait = &proxy->remote_waits.items[wait];
    work_clear(work);
    work->tree = &proxy->remote_tree;
    for (uint32_t i = 0; i < remote_wait->item_count; i++) {
        const struct work_item *item = &proxy->work_items.items[remote_wait->first_item + i];
        if (item->is_pool) {
            *array_push(&work->pools) = item->index;
            work->pool_times[item->index] = item->time;
        } else {
            work_add(work, &(struct call_node){.callpath = item->index, .pool = NONE}, item->time);
        }
    }
}

static bool has_long_interval(const struct vertex *vertex)
{
    uint32_t longest = 0;
    array_each (explanation, &vertex->explanations)
        longest = MAX(longest, explanation->interval.end.position - explanation->interval.start.position);
    array_each (link, &vertex->links)
        longest = MAX(longest, link->interval.end.position - link->interval.start.position);
    return longest > 2 * vertex->stride;
}

void work_index(uint32_t index, void *context)
{
    struct graph *graph = context;
    const struct location *location = &graph->trace->locations.items[index];
    struct vertex *vertex = &graph->vertices[index];
    const struct entry *entries = location->timeline.entries.items;
    size_t width = location->tree.nodes.count;
    vertex->stride = MIN(MAX(ENTRIES_PER_NODE * width, SHORTEST_STRIDE), INT32_MAX);
    if (!has_long_interval(vertex))
        return;
    g_autofree patan_time *sums = g_new0(patan_time, width);
    uint32_t over = 0;
    for (size_t i = 0; i < location->timeline.entries.count; i++) {
        if (i)
            sums[entries[i - 1].node] += entries[i].time - entries[i - 1].time;
        if (i % vertex->stride)
            continue;
        for (; over < vertex->waits.count && vertex->waits.items[over].until <= entries[i].time; over++)
            sums[wait_node(location, &vertex->waits.items[over])] -=
                vertex->waits.items[over].until - vertex->waits.items[over].from;
        *array_push(&vertex->checkpoint_waits) = over;
        for (size_t node = 0; node < width; node++)
            *array_push(&vertex->checkpoints) = sums[node];
    }
}

struct work work_new(const struct graph *graph)
{
    size_t callpaths = graph->trace->tree.nodes.count;
    return (struct work){
        g_new0(patan_time, callpaths), g_new0(bool, callpaths), .pool_times = g_new0(patan_time, graph->most_pools),
        .node_times = g_new0(patan_time, graph->most_nodes), .nodes = g_new(uint32_t, graph->most_nodes + 1)};
}

void work_free(struct work *work)
{
    g_free(work->times);
    g_free(work->is_listed);
    g_free(work->pool_times);
    g_free(work->node_times);
    g_free(work->nodes);
    array_free(&work->callpaths);
    array_free(&work->pools);
}

void comparison_init(struct comparison *comparison, const struct graph *graph, uint32_t location)
{
    *comparison = (struct comparison){.graph = graph,
                                      .location = location,
                                      .cause = work_new(graph),
                                      .waiter = work_new(graph),
                                      .estimate_by_callpath = g_new0(uint32_t, graph->trace->tree.nodes.count)};
}

void comparison_free(struct comparison *comparison)
{
    work_free(&comparison->cause);
    work_free(&comparison->waiter);
    array_free(&comparison->excesses);
    array_free(&comparison->estimates);
    g_free(comparison->estimate_by_callpath);
}

void comparison_prefetch(const struct graph *graph, const struct link *link, const struct link *end)
{
    enum { AHEAD = 3, MOST_ENTRIES = 160, ENTRIES_IN_LINE = 5 };
    if (end - link <= 2 * AHEAD)
        return;
    link += 2 * AHEAD;
    link_prefetch(graph, link);
    __builtin_prefetch(&graph->trace->locations.items[link->waiter].tree);
    __builtin_prefetch(&graph->trace->locations.items[link->waiter].timeline);
    link -= AHEAD;
    const struct vertex *waiter = &graph->vertices[link->waiter];
    const struct entry *entries = graph->trace->locations.items[link->waiter].timeline.entries.items;
    struct interval interval = waiter->explanations.items[link->wait].interval;
    for (uint32_t i = interval.start.position;
         entries && i < MIN(interval.end.position, interval.start.position + MOST_ENTRIES); i += ENTRIES_IN_LINE)
        __builtin_prefetch(&entries[i]);
    if (entries)
        __builtin_prefetch(&waiter->waits.items[interval.start.waits]);
}

patan_time comparison_make(struct comparison *comparison, const struct link *link)
{
    const struct graph *graph = comparison->graph;
    /* All who wait in one collective operation have the same cause, and most the same interval there. */
    if (memcmp(&comparison->cause_interval, &link->interval, sizeof link->interval) != 0)
        work_measure(&comparison->cause, graph, comparison->location, link->interval);
    comparison->cause_interval = link->interval;
    const struct vertex *waiter = &graph->vertices[link->waiter];
    if (waiter->remote_waits.count)
        work_recall(&comparison->waiter, waiter, link->wait);
    else
        work_measure(&comparison->waiter, graph, link->waiter, waiter->explanations.items[link->wait].interval);

    patan_time sum = 0;
    comparison->excesses.count = 0;
    array_each (callpath, &comparison->cause.callpaths) {
        patan_time excess = comparison->cause.times[*callpath] - MAX(comparison->waiter.times[*callpath], 0);
        if (excess > 0 && *callpath != OUTSIDE) {
            *array_push(&comparison->excesses) = (struct excess){*callpath, excess, excess};
            sum += excess;
        }
    }
    return sum;
}
