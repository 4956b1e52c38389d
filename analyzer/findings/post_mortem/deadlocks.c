/* Frees every rank that someone who can still move might help. Each rank that is left waits for another one that is. */
#include "analyzer/findings/post_mortem/post_mortem.h"

struct graph {
    const struct post_mortem *result;
    const struct trace *trace;
    uint32_t *stuck_place;    /* By rank: a place of it, or NONE if it can move. */
    uint32_t *absence_cursor; /* By absence: the ranks before this index can move. */
};

static bool is_stuck(const struct graph *graph, uint32_t rank)
{
    return graph->stuck_place[rank] != NONE;
}

/* A stuck rank that the blocked operation cannot go away without, or NONE. */
static uint32_t blocked_op_blocker(struct graph *graph, const struct blocked_op *blocked_op, uint32_t self)
{
    const struct pending *op = &blocked_op->operation;
    if (op->kind == PENDING_COLLECTIVE) {
        const struct absence *absence = &graph->result->absences.items[blocked_op->absence];
        uint32_t *cursor = &graph->absence_cursor[blocked_op->absence];
        while (*cursor < absence->ranks.count && !is_stuck(graph, absence->ranks.items[*cursor]))
            ++*cursor;
        return *cursor < absence->ranks.count ? absence->ranks.items[*cursor] : NONE;
    }
    if (op->peer != NONE)
        return is_stuck(graph, op->peer) ? op->peer : NONE;
    uint32_t group = graph->trace->communicators.items[op->communicator].group, blocker = self;
    for (size_t i = 0; group != NONE && i < graph->trace->groups.items[group].processes.count; i++) {
        uint32_t sender = graph->trace->groups.items[group].processes.items[i];
        if (!is_stuck(graph, sender))
            return NONE;
        blocker = blocker == self ? sender : blocker;
    }
    return blocker;
}

static uint32_t place_blocker(struct graph *graph, const struct place *place)
{
    uint32_t blocker = NONE;
    array_each (blocked_op, &place->blocked_ops) {
        blocker = blocked_op_blocker(graph, blocked_op, place->rank);
        if ((blocker != NONE) == place->needs_all)
            break;
    }
    return blocker;
}

static bool concerns_mpi(const struct graph *graph, const struct place *place)
{
    return graph->trace->locations.items[place->location].pending.count;
}

/* A rank with several threads in MPI is stuck only if none of them is free to send what the others wait for. */
static void graph_init(struct graph *graph)
{
    for (size_t rank = 0; rank < graph->trace->processes.count; rank++)
        graph->stuck_place[rank] = NONE;
    array_each (place, &graph->result->places)
        if (!is_stuck(graph, place->rank) && concerns_mpi(graph, place))
            graph->stuck_place[place->rank] = place - graph->result->places.items;
    array_each (location, &graph->trace->locations)
        if (!location->pending.count && location->facts.uses_mpi)
            graph->stuck_place[location->info.rank] = NONE;
}

/* Sweeping in both directions frees a chain of neighbours in one round, whichever way it runs. */
static void graph_free_movable(struct graph *graph)
{
    size_t count = graph->result->places.count;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t step = 0; step < 2 * count; step++) {
            const struct place *place = &graph->result->places.items[step < count ? step : 2 * count - 1 - step];
            if (is_stuck(graph, place->rank) && concerns_mpi(graph, place) && place_blocker(graph, place) == NONE) {
                graph->stuck_place[place->rank] = NONE;
                changed = true;
            }
        }
    }
}

static uint32_t rank_blocker(struct graph *graph, uint32_t rank)
{
    return place_blocker(graph, &graph->result->places.items[graph->stuck_place[rank]]);
}

static struct deadlock cycle_collect(struct graph *graph, uint32_t first)
{
    struct deadlock deadlock = {.is_certain = true};
    uint32_t rank = first;
    do {
        *array_push(&deadlock.places) = graph->stuck_place[rank];
        deadlock.is_certain &= graph->result->places.items[graph->stuck_place[rank]].is_certain;
        rank = rank_blocker(graph, rank);
    } while (rank != first);
    return deadlock;
}

void deadlocks_find(struct post_mortem *result, const struct trace *trace)
{
    g_autofree uint32_t *stuck_place = g_new(uint32_t, trace->processes.count);
    g_autofree uint32_t *absence_cursor = g_new0(uint32_t, result->absences.count);
    g_autofree uint32_t *walk_by_rank = g_new0(uint32_t, trace->processes.count);
    struct graph graph = {result, trace, stuck_place, absence_cursor};
    graph_init(&graph);
    graph_free_movable(&graph);
    for (uint32_t start = 0; start < trace->processes.count; start++) {
        if (!is_stuck(&graph, start))
            continue;
        uint32_t rank = start;
        for (; !walk_by_rank[rank]; rank = rank_blocker(&graph, rank))
            walk_by_rank[rank] = start + 1;
        if (walk_by_rank[rank] == start + 1)
            *array_push(&result->deadlocks) = cycle_collect(&graph, rank);
    }
}
