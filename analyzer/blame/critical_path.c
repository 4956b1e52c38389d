/* The critical path stays on a location, going backwards, until it meets a wait; there it goes over to the wait's
 * cause. */
#include "analyzer/blame/graph.h"

/* Where the walk is. */
struct token {
    patan_time time;
    uint64_t location;
};

/* The last enter of MPI_Finalize; without one, the last event. */
static struct token find_end(const struct trace *trace)
{
    struct token finalize = {INT64_MIN, NONE}, last = finalize;
    array_each (location, &trace->locations) {
        uint32_t index = location - trace->locations.items;
        if (!location->facts.entries || location->info.kind != PATAN_THREAD)
            continue;
        if (location->facts.extent.until > last.time)
            last = (struct token){location->facts.extent.until, index};
        if (location->facts.finalising != INT64_MIN && location->facts.finalising >= finalize.time &&
            trace->processes.count > 1)
            finalize = (struct token){location->facts.finalising, index};
    }
    return finalize.location == NONE ? last : finalize;
}

static void stretch_add(struct graph *graph, uint32_t location, patan_time from, patan_time until)
{
    if (from < until)
        *array_push(&graph->result->locations[location].critical) = (struct stretch){from, until};
}

/* Follows the path as far as it stays on this worker. */
static struct token token_follow(struct graph *graph, struct token token, size_t *waits_passed)
{
    const struct trace *trace = graph->trace;
    while (exchange_owns(graph->exchange, token.location)) {
        uint32_t index = token.location;
        const detection_array *waits = &graph->vertices[index].waits;
        const struct detection *wait = NULL;
        while (!wait && waits_passed[index] < waits->count) {
            wait = &waits->items[waits->count - ++waits_passed[index]];
            wait = wait->from < token.time && wait->cause.location != NONE ? wait : NULL;
        }
        patan_time from = MIN(token.time, wait ? wait->until : trace_time(trace, index, 0));
        stretch_add(graph, index, from, token.time);
        /* Before a thread began, its process's main thread was on the path. */
        uint32_t main_thread = index - trace->locations.items[index].info.thread;
        bool has_creator = main_thread != index && trace->locations.items[main_thread].facts.entries;
        token = (struct token){from, wait ? wait->cause.location : has_creator ? main_thread : NONE};
    }
    return token;
}

void critical_path_walk(struct graph *graph)
{
    /* No wait is taken twice, so the walk ends even if wrong clocks have made a cycle of them. */
    g_autofree size_t *waits_passed = g_new0(size_t, graph->trace->locations.count);
    struct post post = post_new(graph->exchange->network);
    for (struct token token = find_end(graph->trace);;) {
        bool is_here = exchange_owns(graph->exchange, token.location);
        token = token_follow(graph, token, waits_passed);
        if (is_here && token.location != NONE)
            *bytes_push(&post.out[exchange_owner(graph->exchange, token.location)], struct token) = token;
        if (!post_deliver(&post))
            break;
        token.location = NONE;
        post_each (const struct token, arrived, worker, &post)
            token = *arrived;
    }
    post_free(&post);
}

void critical_path_charge(const struct graph *graph, uint32_t index, struct sum_table *table)
{
    const struct location *location = &graph->trace->locations.items[index];
    const struct entry *entries = location->timeline.entries.items;
    size_t end = location->timeline.entries.count - 1;
    array_each (stretch, &graph->result->locations[index].critical) {
        while (end && entries[end - 1].time >= stretch->until)
            end--;
        for (size_t i = end; i && entries[i].time > stretch->from; i--)
            sum_table_add_time(
                table, METRIC_CRITICAL_PATH, entries[i - 1].node,
                (struct stretch){MAX(entries[i - 1].time, stretch->from), MIN(entries[i].time, stretch->until)});
    }
}
