/* Tells each location which waits it caused. A worker's idle time is a wait too, for the fork that ends it. */
#include "analyzer/blame/graph.h"
#include "analyzer/support/sort.h"

/* It begins no earlier than the end of a pause in it. */
static void add_idle_wait(detection_array *waits, const struct location *master, struct detection idle)
{
    const struct entry *entries = master->timeline.entries.items;
    size_t pause = array_count_leading(item, &master->pauses, entries[item->end].time <= idle.from);
    for (; pause < master->pauses.count && entries[master->pauses.items[pause].first].time < idle.until; pause++)
        idle.from = entries[master->pauses.items[pause].end].time;
    if (idle.from < idle.until)
        *array_push(waits) = idle;
}

/* When the worker became idle, if it is so until that position; but not before the end of a gap. */
static patan_time idle_since(const struct location *worker, uint32_t position, patan_time first)
{
    const struct entry *entries = worker->timeline.entries.items;
    size_t gaps = array_count_leading(gap, &worker->gaps, gap->first < position);
    uint32_t bound = gaps ? worker->gaps.items[gaps - 1].end : 0;
    while (position > bound && entries[position - 1].node == OUTSIDE)
        position--;
    return position ? MAX(first, entries[position].time) : first;
}

static void add_idle_waits(detection_array *waits, const struct trace *trace, const struct location *worker)
{
    const struct entry *entries = worker->timeline.entries.items;
    const struct location *master = &trace->locations.items[worker->master];
    struct moment end = {worker->master, master->timeline.entries.count - 1};
    patan_time first = trace_time(trace, worker->master, 0), last = moment_time(trace, end);
    uint32_t position = 0;
    array_each (membership, &worker->memberships) {
        if (membership->is_master)
            continue;
        position = membership->begin;
        add_idle_wait(waits, master,
                      (struct detection){idle_since(worker, position, first), MIN(entries[position].time, last),
                                         position, METRIC_OMP_IDLE_THREADS, membership->fork});
    }
    /* The fork that ends it is in the gap, or later. */
    array_each (gap, &worker->gaps) {
        patan_time until = MIN(entries[gap->first].time, last);
        struct moment cause = {worker->master, timeline_search(&master->timeline, 0, end.position, until)};
        const struct gap *masters = location_gap_at(master, cause.position);
        cause.position = masters ? masters->first : MIN(cause.position + 1, end.position);
        add_idle_wait(waits, master,
                      (struct detection){idle_since(worker, gap->first, first), until, gap->first,
                                         METRIC_OMP_IDLE_THREADS, cause});
    }
    add_idle_wait(waits, master,
                  (struct detection){MAX(first, array_last(&worker->timeline.entries)->time), last, position,
                                     METRIC_OMP_IDLE_THREADS, end});
    array_sort(waits, a->from < b->from);
}

void links_mail(uint32_t index, void *context)
{
    struct graph *graph = context;
    const struct location *location = &graph->recorded->locations.items[index];
    struct vertex *vertex = &graph->vertices[index];
    if (location->master != NONE)
        add_idle_waits(&vertex->waits, graph->recorded, location);
    if (graph->trace != graph->recorded)
        waits_widen(graph, index);

    struct outbox outbox = {.from = index};
    array_reserve(&vertex->waited_before, vertex->waits.count + 1);
    *array_push(&vertex->waited_before) = 0;
    array_reserve(&vertex->explanations, vertex->waits.count);
    array_each (wait, &vertex->waits) {
        patan_time waited = *array_last(&vertex->waited_before) + wait_inheriting_time(graph, index, wait);
        *array_push(&vertex->waited_before) = waited;
        *array_push(&vertex->explanations) = (struct explanation){0};
        if (wait->cause.location == index)
            wait->cause.location = NONE;
        if (wait->cause.location != NONE)
            *outbox_push(&outbox, wait->cause.location, struct link) =
                (struct link){index, wait - vertex->waits.items, .interval.end.position = wait->cause.position};
    }
    exchange_hand_in(graph->exchange, &outbox);

    array_each (membership, &location->memberships)
        id_map_put(&vertex->thread_groups, membership->team, 0);
    array_each (sync, &location->records.syncs)
        if (sync->kind == PATAN_PTHREAD_BARRIER)
            id_map_put(&vertex->thread_groups, ~sync->object, 0);
}
