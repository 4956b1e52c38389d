/* The critical path stays on a location, going backwards, until it meets a wait; there it goes over to the wait's
 * cause. */
#include "analyzer/blame/graph.h"

/* The last enter of MPI_Finalize; without one, the last event. */
static struct moment find_end(const struct trace *trace)
{
    struct moment finalize = {NONE, 0}, last = {NONE, 0};
    array_each (location, &trace->locations) {
        struct moment end = {location - trace->locations.items, location->timeline.entries.count - 1};
        if (!location->timeline.entries.count || location->info.kind != PATAN_THREAD)
            continue;
        if (last.location == NONE || moment_time(trace, end) > moment_time(trace, last))
            last = end;
        array_each (op, &location->records.collectives)
            if (op->operation == PATAN_FINALIZE && op->matched &&
                (finalize.location == NONE || moment_before(trace, finalize, op->start)))
                finalize = op->start;
    }
    return finalize.location == NONE ? last : finalize;
}

static void stretch_add(struct graph *graph, uint32_t location, patan_time from, patan_time until)
{
    if (from < until)
        *array_push(&graph->result->locations[location].critical) = (struct stretch){from, until};
}

void critical_path_walk(struct graph *graph)
{
    const struct trace *trace = graph->trace;
    struct moment end = find_end(trace);
    if (end.location == NONE)
        return;
    /* No wait is taken twice, so the walk ends even if wrong clocks have made a cycle of them. */
    g_autofree size_t *waits_passed = g_new0(size_t, trace->locations.count);
    patan_time time = moment_time(trace, end);
    for (uint32_t index = end.location; index != NONE;) {
        const claim_array *waits = &graph->vertices[index].waits;
        const struct claim *wait = NULL;
        while (!wait && waits_passed[index] < waits->count) {
            wait = &waits->items[waits->count - ++waits_passed[index]];
            wait = wait->from < time && wait->cause.location != NONE ? wait : NULL;
        }
        patan_time from = MIN(time, wait ? wait->until : trace_time(trace, index, 0));
        stretch_add(graph, index, from, time);
        time = from;
        /* Before a thread began, its process's main thread was on the path. */
        uint32_t main_thread = index - trace->locations.items[index].info.thread;
        bool has_creator = main_thread != index && trace->locations.items[main_thread].timeline.entries.count;
        index = wait ? wait->cause.location : has_creator ? main_thread : NONE;
    }
}

void critical_path_charge(const struct graph *graph, uint32_t index, struct tally *tally)
{
    const struct location *location = &graph->trace->locations.items[index];
    const struct entry *entries = location->timeline.entries.items;
    size_t end = location->timeline.entries.count - 1;
    array_each (stretch, &graph->result->locations[index].critical) {
        while (end && entries[end - 1].time >= stretch->until)
            end--;
        for (size_t i = end; i && entries[i].time > stretch->from; i--)
            tally_add_time(
                tally, METRIC_CRITICAL_PATH, entries[i - 1].node,
                (struct stretch){MAX(entries[i - 1].time, stretch->from), MIN(entries[i].time, stretch->until)});
    }
}
