/*
 * Finds, on one location, where it last synchronised with the other side of each of its waits and links. Two locations
 * synchronise when one waits for the other, and when both take part in a fork, a barrier or an all-to-all operation.
 */
#include "analyzer/blame/graph.h"
#include "analyzer/support/sort.h"

enum partners { ONE_LOCATION, RANK_GROUP, THREAD_GROUP };

/* The end of a call that synchronised. */
struct past_sync {
    uint64_t who; /* A location, a group of the trace, or a key of thread_groups. */
    struct mark mark;
    enum partners partners;
};

struct query {
    uint32_t position, partner;
    struct interval *answer;
};

struct sweep {
    const struct graph *graph;
    const struct location *location;
    struct vertex *vertex;
    uint32_t index;
    ARRAY(struct past_sync) past_syncs;
    ARRAY(struct query) queries;
    bool has_remote_partner;
    struct id_map last_with_location; /* To an index into past_syncs. */
    ARRAY(uint32_t) last_with_group;  /* Likewise; one for each group, the most recent last. */
};

static void past_sync_add(struct sweep *sweep, enum partners partners, uint64_t who, uint32_t position)
{
    *array_push(&sweep->past_syncs) = (struct past_sync){who, {position, 0}, partners};
}

static void query_add(struct sweep *sweep, uint32_t position, uint32_t partner, struct interval *answer)
{
    *array_push(&sweep->queries) = (struct query){position, partner, answer};
    past_sync_add(sweep, ONE_LOCATION, partner, timeline_leave(&sweep->location->timeline, position));
    sweep->has_remote_partner |= sweep->graph->trace->locations.items[partner].info.rank != sweep->location->info.rank;
}

static struct mark mark_at_time(const struct sweep *sweep, patan_time time, uint32_t last)
{
    uint32_t position = timeline_search(&sweep->location->timeline, 0, last, time);
    return (struct mark){
        position, waits_over_by(&sweep->vertex->waits, MIN(time, trace_time(sweep->graph->trace, sweep->index, last)))};
}

static void add_queries(struct sweep *sweep)
{
    struct vertex *vertex = sweep->vertex;
    array_reserve(&sweep->queries, vertex->waits.count + vertex->links.count);
    array_reserve(&sweep->past_syncs, sweep->queries.capacity + sweep->location->records.collectives.count);
    array_each (wait, &vertex->waits)
        if (wait->cause.location != NONE && !wait_is_idle(wait) &&
            !wait_is_for_device(sweep->graph, sweep->index, wait))
            query_add(sweep, wait->position, wait->cause.location,
                      &vertex->explanations.items[wait - vertex->waits.items].interval);
    array_each (link, &vertex->links) {
        /* A thread is idle only for another of its process, which is never on another worker. */
        const struct detection *wait = exchange_owns(sweep->graph->exchange, link->waiter)
                                           ? &sweep->graph->vertices[link->waiter].waits.items[link->wait]
                                           : NULL;
        uint32_t cause = link->interval.end.position;
        if (wait && wait_is_idle(wait))
            link->interval = (struct interval){mark_at_time(sweep, wait->from, cause),
                                               {cause, mark_at_time(sweep, INT64_MAX, cause).waits}};
        else if (wait && wait_is_for_device(sweep->graph, link->waiter, wait))
            link->interval = (struct interval){{cause, 0}, {timeline_leave(&sweep->location->timeline, cause), 0}};
        else
            query_add(sweep, cause, link->waiter, &link->interval);
    }
}

static bool synchronises_all(const struct collective *op)
{
    return op->matched && op->awaited.location != NONE && op->operation != PATAN_ONE_TO_ALL &&
           op->operation != PATAN_ALL_TO_ONE && op->operation != PATAN_SCAN && op->operation != PATAN_NEIGHBOURHOOD &&
           op->operation != PATAN_DESTROY;
}

/* A collective operation counts for every thread of the process, or the two sides would start at different ones. */
static void add_group_past_syncs(struct sweep *sweep)
{
    const struct trace *trace = sweep->graph->trace;
    const struct location *location = sweep->location;
    array_each (op, &trace->processes.items[location->info.rank].records.collectives) {
        if (!sweep->has_remote_partner || !synchronises_all(op))
            continue;
        uint32_t leave = call_leave(trace, op->completion).position;
        if (op->completion.location != sweep->index)
            leave = timeline_search(&location->timeline, 0, location->timeline.entries.count - 1,
                                    trace_time(trace, op->completion.location, leave));
        past_sync_add(sweep, RANK_GROUP, trace->communicators.items[op->communicator].group, leave);
    }
    array_each (membership, &location->memberships)
        past_sync_add(sweep, THREAD_GROUP, membership->team, membership->begin);
    array_each (sync, &location->records.syncs) {
        uint32_t leave = timeline_leave(&location->timeline, sync->call.position);
        if (sync->kind == PATAN_OMP_BARRIER || sync->kind == PATAN_OMP_IMPLICIT_BARRIER)
            past_sync_add(sweep, THREAD_GROUP, location->memberships.items[sync->object].team, leave);
        else if (sync->kind == PATAN_PTHREAD_BARRIER)
            past_sync_add(sweep, THREAD_GROUP, ~sync->object, leave);
    }
}

static void past_sync_pass(struct sweep *sweep, uint32_t index)
{
    const struct past_sync *all = sweep->past_syncs.items;
    if (all[index].partners == ONE_LOCATION) {
        id_map_put(&sweep->last_with_location, all[index].who, index);
        return;
    }
    /* A program uses few groups at a time. One that falls off the list only makes an interval longer. */
    enum { REMEMBERED_GROUPS = 256 };
    uint32_t *groups = sweep->last_with_group.items;
    size_t count = sweep->last_with_group.count, old = count;
    while (old && (all[groups[old - 1]].who != all[index].who || all[groups[old - 1]].partners != all[index].partners))
        old--;
    if (old || count == REMEMBERED_GROUPS) {
        old = MAX(old, 1);
        memmove(groups + old - 1, groups + old, (count - old) * sizeof *groups);
        sweep->last_with_group.count--;
    }
    *array_push(&sweep->last_with_group) = index;
}

static struct mark last_past_sync(const struct sweep *sweep, const struct query *query)
{
    const struct trace *trace = sweep->graph->trace;
    uint32_t rank = trace->locations.items[query->partner].info.rank;
    bool is_sibling = rank == sweep->location->info.rank;
    uint32_t last = id_map_get(&sweep->last_with_location, query->partner);
    for (size_t i = sweep->last_with_group.count;
         i-- > 0 && (last == NONE || sweep->last_with_group.items[i] > last);) {
        const struct past_sync *group = &sweep->past_syncs.items[sweep->last_with_group.items[i]];
        if (group->partners == (is_sibling ? THREAD_GROUP : RANK_GROUP) &&
            (is_sibling ? id_map_get(&sweep->graph->vertices[query->partner].thread_groups, group->who)
                        : id_map_get(&trace->groups.items[group->who].member_by_process, rank)) != NONE)
            return group->mark;
    }
    if (last != NONE)
        return sweep->past_syncs.items[last].mark;
    /* A thread cannot be held up by what its creator did before it existed. */
    return is_sibling ? mark_at_time(sweep, trace_time(trace, query->partner, 0), query->position)
                      : (struct mark){0, 0};
}

/* `mark` only ever moves forwards. */
static struct mark mark_advance(const struct sweep *sweep, struct mark *mark, uint32_t position)
{
    const detection_array *waits = &sweep->vertex->waits;
    patan_time time = sweep->location->timeline.entries.items[position].time;
    while (mark->waits < waits->count && waits->items[mark->waits].until <= time)
        mark->waits++;
    mark->position = position;
    return *mark;
}

/* An interval that lies in the margin after a stretch has no widened length. That stretch then explains the wait. */
static void link_reach_stretch(const struct sweep *sweep, struct link *link)
{
    const struct trace *trace = sweep->graph->trace;
    patan_time time = trace_time(trace, sweep->index, link->interval.end.position);
    size_t i = array_count_leading(stretch, &trace->stretches, stretch->widened.until < time);
    if (i < trace->stretches.count && trace->stretches.items[i].widened.until == time &&
        trace_time(trace, sweep->index, link->interval.start.position) == time)
        link->interval.start =
            mark_at_time(sweep, trace->stretches.items[i].widened.from, link->interval.start.position);
}

void intervals_find(uint32_t index, void *context)
{
    struct graph *graph = context;
    struct vertex *vertex = &graph->vertices[index];
    struct sweep sweep = {
        .graph = graph, .location = &graph->trace->locations.items[index], .vertex = vertex, .index = index};
    exchange_collect_into(&vertex->links, graph->exchange, index);
    array_sort(&vertex->links, a->interval.end.position < b->interval.end.position);

    add_queries(&sweep);
    add_group_past_syncs(&sweep);
    array_sort(&sweep.queries, a->position < b->position);
    array_sort(&sweep.past_syncs, a->mark.position < b->mark.position);
    struct mark now = {0, 0};
    size_t passed = 0;
    array_each (query, &sweep.queries) {
        for (; passed < sweep.past_syncs.count && sweep.past_syncs.items[passed].mark.position < query->position;
             passed++) {
            struct mark *mark = &sweep.past_syncs.items[passed].mark;
            *mark = mark_advance(&sweep, &now, mark->position);
            past_sync_pass(&sweep, passed);
        }
        *query->answer = (struct interval){last_past_sync(&sweep, query), mark_advance(&sweep, &now, query->position)};
    }
    for (size_t i = 0; graph->trace != graph->recorded && i < vertex->links.count; i++)
        link_reach_stretch(&sweep, &vertex->links.items[i]);
    array_free(&sweep.queries);
    array_free(&sweep.past_syncs);
    array_free(&sweep.last_with_group);
    id_map_free(&sweep.last_with_location);
}
