#include "analyzer/attribute/teams.h"

#include "analyzer/attribute/reparent.h"
#include "analyzer/support/sort.h"

/* A membership, by its location. */
struct seat {
    uint32_t location, membership;
};

/* One run of a parallel region. */
struct run {
    struct seat master; /* Its location is NONE if the trace lacks it. */
};

/* One process's. */
struct grafting {
    struct trace *trace;
    struct process process;
    struct grafter *grafters; /* By thread. */
    ARRAY(struct run) runs;
    ARRAY(struct seat) workers;
};

static struct membership *seat_membership(const struct trace *trace, struct seat seat)
{
    return &trace->locations.items[seat.location].memberships.items[seat.membership];
}

static void runs_find(struct grafting *grafting, uint32_t index, struct id_map *run_by_key)
{
    struct location *location = &grafting->trace->locations.items[index];
    struct id_map count_by_team = {0};
    array_each (membership, &location->memberships) {
        uint32_t sequence = id_map_get(&count_by_team, membership->team) + 1;
        id_map_put(&count_by_team, membership->team, sequence);
        membership->run = id_map_get(run_by_key, id_pair(membership->team, sequence));
        if (membership->run == NONE) {
            membership->run = grafting->runs.count;
            id_map_put(run_by_key, id_pair(membership->team, sequence), membership->run);
            *array_push(&grafting->runs) = (struct run){.master.location = NONE};
        }
        struct seat seat = {index, membership - location->memberships.items};
        membership->fork = (struct moment){index, membership->begin};
        if (!membership->is_master)
            *array_push(&grafting->workers) = seat;
        else if (membership->enter != NONE)
            grafting->runs.items[membership->run].master = seat;
    }
    id_map_free(&count_by_team);
}

static bool forked_before(const void *a, const void *b, const void *context)
{
    const struct grafting *grafting = context;
    const struct trace *trace = grafting->trace;
    struct seat seats[] = {*(const struct seat *)a, *(const struct seat *)b};
    patan_time forks[2];
    bool nested[2];
    for (size_t i = 0; i < 2; i++) {
        struct seat master = grafting->runs.items[seat_membership(trace, seats[i])->run].master;
        struct seat known = master.location == NONE ? seats[i] : master;
        forks[i] = trace_time(trace, known.location, seat_membership(trace, known)->begin);
        nested[i] = seat_membership(trace, known)->enclosing != NONE;
    }
    return forks[0] != forks[1] ? forks[0] < forks[1] : nested[0] < nested[1];
}

static void worker_stretch(struct location *worker, const struct membership *membership, patan_time fork,
                           patan_time join)
{
    struct entry *entries = worker->timeline.entries.items;
    uint32_t begin = membership->begin, end = membership->end;
    entries[begin].time = MIN(entries[begin].time, begin ? MAX(fork, entries[begin - 1].time) : fork);
    if (end + 1 < worker->timeline.entries.count)
        join = MIN(join, entries[end + 1].time);
    entries[end].time = MAX(join, entries[end - 1].time);
}

static void worker_graft(struct grafting *grafting, struct seat seat)
{
    struct trace *trace = grafting->trace;
    struct location *worker = &trace->locations.items[seat.location];
    struct grafter *grafter = &grafting->grafters[worker->info.thread];
    struct membership *membership = seat_membership(trace, seat);
    struct seat master = grafting->runs.items[membership->run].master;
    struct entry *entries = worker->timeline.entries.items;
    uint32_t construct = membership->enter == NONE ? OUTSIDE : entries[membership->enter].node, target = OUTSIDE;
    if (master.location != NONE) {
        const struct membership *leading = seat_membership(trace, master);
        target = grafter_import(grafter, (struct moment){master.location, leading->enter});
        membership->fork = leading->fork;
        worker_stretch(worker, membership, trace_time(trace, master.location, leading->begin),
                       trace_time(trace, master.location, leading->end));
        uint32_t above = trace->locations.items[master.location].master;
        if (worker->master == NONE && (above == NONE ? master.location : above) != seat.location)
            worker->master = above == NONE ? master.location : above;
    } else if (construct != OUTSIDE) {
        struct call_node model = worker->tree.nodes.items[construct];
        target = call_tree_child(&worker->tree, OUTSIDE, model.region, model.site, model.kind);
    }
    if (construct != OUTSIDE)
        grafter_move(grafter, membership->begin, membership->end, construct, target);
    /* What lay outside the construct is still below the worker's placeholder. */
    for (uint32_t i = membership->begin; i < membership->end; i++)
        if (i < membership->enter || i >= membership->leave)
            entries[i].node = target;
}

/* The time between the fork and the construct, and between the construct and the join, is the runtime's. */
static void management_mark(struct location *location, const struct membership *membership)
{
    if (membership->enter == NONE)
        return;
    struct entry *entries = location->timeline.entries.items;
    uint32_t construct = entries[membership->enter].node;
    uint32_t forking = call_tree_variant(&location->tree, construct, METRIC_OMP_FORK);
    timeline_relabel(&location->timeline, membership->begin, membership->enter, entries[membership->begin].node,
                     forking);
    if (membership->leave != NONE) {
        uint32_t joining = call_tree_variant(&location->tree, construct, METRIC_OMP_MANAGEMENT);
        timeline_relabel(&location->timeline, membership->leave, membership->end, entries[membership->leave].node,
                         joining);
    }
}

static struct moment task_start(const struct grafting *grafting, uint64_t task)
{
    for (uint32_t thread = 0; thread < grafting->process.location_count; thread++) {
        uint32_t location = grafting->process.first_location + thread;
        uint32_t position = id_map_get(&grafting->trace->locations.items[location].start_by_task, task);
        if (position != NONE)
            return (struct moment){location, position};
    }
    return (struct moment){NONE, 0};
}

/* A task whose start is unknown counts for the parallel region itself. */
static void resumptions_graft(struct grafting *grafting, struct grafter *grafter)
{
    const struct location *location = grafter->location;
    const struct entry *entries = location->timeline.entries.items;
    array_each (resumption, &location->resumptions) {
        /* Grafting the teams may have moved the placeholder. */
        uint32_t placeholder = entries[resumption->position].node;
        const struct call_node *nodes = location->tree.nodes.items;
        while (placeholder != OUTSIDE &&
               grafting->trace->regions.items[nodes[placeholder].region].role != ROLE_PLACEHOLDER)
            placeholder = nodes[placeholder].parent;
        if (placeholder == OUTSIDE)
            continue;
        uint32_t next = resumption == array_last(&location->resumptions) ? NONE : resumption[1].position;
        uint32_t end = MIN(next, location->timeline.entries.count);
        uint32_t construct = nodes[placeholder].parent;
        struct moment start = task_start(grafting, resumption->task);
        grafter_move(grafter, resumption->position, end, placeholder,
                     start.location == NONE ? construct : grafter_import(grafter, start));
    }
}

static void graft_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct grafting grafting = {.trace = trace, .process = trace->processes.items[rank]};
    uint32_t threads = grafting.process.location_count;
    g_autofree struct grafter *grafters = grafting.grafters = g_new0(struct grafter, threads);
    struct id_map run_by_key = {0};
    for (uint32_t thread = 0; thread < threads; thread++) {
        grafters[thread] = (struct grafter){.trace = trace, .location = process_location(trace, rank, thread)};
        runs_find(&grafting, grafting.process.first_location + thread, &run_by_key);
    }
    id_map_free(&run_by_key);

    /* A nested team's master may be a worker, and has to be in its place first. */
    array_sort(&grafting.workers, forked_before, &grafting);
    array_each (seat, &grafting.workers)
        worker_graft(&grafting, *seat);
    for (uint32_t thread = 0; thread < threads; thread++)
        resumptions_graft(&grafting, &grafters[thread]);
    for (uint32_t thread = 0; thread < threads; thread++) {
        array_each (membership, &grafters[thread].location->memberships)
            management_mark(grafters[thread].location, membership);
        grafter_free(&grafters[thread]);
    }
    array_free(&grafting.runs);
    array_free(&grafting.workers);
}

void teams_graft(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, graft_process, trace);
}
