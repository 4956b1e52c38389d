/* The critical path stays on a location, going backwards, until it meets a wait; there it goes over to the wait's
 * cause. On a stream it goes from each operation to the last of those before it, or else to its launch. */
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
    struct location_blame *result = &graph->result->locations[location];
    if (from < until && result->critical.count && array_last(&result->critical)->from == until)
        array_last(&result->critical)->from = from;
    else if (from < until)
        *array_push(&result->critical) = (struct stretch){from, until};
}

/* From the operation that holds a moment, until the path is on a thread again. */
static struct token token_follow_streams(struct graph *graph, struct moment cause, patan_time time)
{
    const struct trace *trace = graph->trace;
    const struct location *stream = &trace->locations.items[cause.location];
    uint32_t main_thread = cause.location - stream->info.thread;
    size_t begun = array_count_leading(operation, &stream->operations, operation->enter <= cause.position);
    for (struct operation_place place = {cause.location, begun - 1}; begun;) {
        struct operation_place before = operation_predecessor(trace, place);
        struct moment issue = operation_at(trace, place)->issue;
        patan_time issued = issue.location == NONE ? INT64_MIN : moment_time(trace, issue);
        bool was_queued = before.stream != NONE && operation_times(trace, before).until >= issued;
        patan_time ready = was_queued               ? operation_times(trace, before).until
                           : issue.location != NONE ? issued
                                                    : operation_times(trace, place).from;
        stretch_add(graph, place.stream, MIN(ready, time), time);
        time = MIN(ready, time);
        if (!was_queued)
            return (struct token){time, issue.location == NONE ? main_thread : issue.location};
        place = before;
    }
    return (struct token){time, main_thread};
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
        if (wait && wait_is_for_device(graph, index, wait))
            token = token_follow_streams(graph, wait->cause, from);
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

/* The time that an operation takes to start counts for its launch. */
static uint32_t stay_node(const struct location *location, size_t end)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t node = end ? entries[end - 1].node : OUTSIDE;
    return node == OUTSIDE && location_is_stream(location) ? location->tree.nodes.items[entries[end].node].parent
                                                           : node;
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
                table, METRIC_CRITICAL_PATH, stay_node(location, i),
                (struct stretch){MAX(entries[i - 1].time, stretch->from), MIN(entries[i].time, stretch->until)});
        if (location_is_stream(location) && stretch->from < entries[0].time)
            sum_table_add_time(table, METRIC_CRITICAL_PATH, stay_node(location, 0),
                               (struct stretch){stretch->from, MIN(entries[0].time, stretch->until)});
    }
}
