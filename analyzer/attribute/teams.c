#include "analyzer/attribute/attribute.h"

#include "analyzer/attribute/reparent.h"
#include "analyzer/support/sort.h"

/* A membership, by its location. */
struct team_member {
    uint32_t location, membership;
};

/* One run of a parallel region. */
struct run {
    struct team_member master; /* Its location is NONE if the trace lacks it. With gaps, the last. */
};

/* One process's. */
struct process_teams {
    struct trace *trace;
    struct process process;
    struct subtree_mover *movers; /* By thread. */
    ARRAY(struct run) runs;
    ARRAY(struct team_member) workers;
};

static struct membership *member_membership(const struct trace *trace, struct team_member member)
{
    return &trace->locations.items[member.location].memberships.items[member.membership];
}

static void runs_find(struct process_teams *teams, uint32_t index, struct id_map *run_by_key)
{
    struct location *location = &teams->trace->locations.items[index];
    struct id_map count_by_team = {0};
    array_each (membership, &location->memberships) {
        uint64_t key = id_pair(membership->team, id_map_count(&count_by_team, membership->team));
        key = membership->fork_id == UINT64_MAX ? key : ~membership->fork_id;
        membership->run = array_find_or_add(&teams->runs, run_by_key, key, .master.location = NONE) - teams->runs.items;
        struct team_member member = {index, membership - location->memberships.items};
        membership->fork = (struct moment){index, membership->begin};
        if (!membership->is_master)
            *array_push(&teams->workers) = member;
        else if (membership->enter != NONE)
            teams->runs.items[membership->run].master = member;
    }
    id_map_free(&count_by_team);
}

static bool forked_before(const struct process_teams *teams, struct team_member a, struct team_member b)
{
    const struct trace *trace = teams->trace;
    struct team_member members[] = {a, b};
    patan_time forks[2];
    bool nested[2];
    for (size_t i = 0; i < 2; i++) {
        struct team_member master = teams->runs.items[member_membership(trace, members[i])->run].master;
        struct team_member known = master.location == NONE ? members[i] : master;
        forks[i] = trace_time(trace, known.location, member_membership(trace, known)->begin);
        nested[i] = member_membership(trace, known)->enclosing != NONE;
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

/* What the master's calling contexts hang from. */
static uint32_t root_import(struct subtree_mover *mover)
{
    uint32_t master = mover->location->master;
    const struct location *location = &mover->trace->locations.items[master == NONE ? 0 : master];
    if (master == NONE || !location->timeline.entries.count)
        return OUTSIDE;
    uint32_t region = location->tree.nodes.items[location->timeline.entries.items[0].node].region;
    return mover->trace->regions.items[region].role == ROLE_PROGRAM ? subtree_import(mover, (struct moment){master, 0})
                                                                    : OUTSIDE;
}

/* In a process with gaps, a worker's own paths lack only that root. */
static void worker_take_root(struct subtree_mover *mover)
{
    struct location *worker = mover->location;
    const struct trace *trace = mover->trace;
    if (worker->master == NONE)
        return;
    if (!trace->locations.items[worker->master].timeline.entries.count || !worker->timeline.entries.count)
        worker->master = NONE;
    for (uint32_t node = OUTSIDE + 1; node < worker->tree.nodes.count; node++) {
        struct call_node model = worker->tree.nodes.items[node];
        if (model.parent == OUTSIDE && trace->regions.items[model.region].role == ROLE_PLACEHOLDER) {
            subtree_move(mover, 0, worker->timeline.entries.count, node, root_import(mover));
            return;
        }
    }
}

/* A fork or a join ties a worker to its master only if neither has it in a gap. */
static void worker_tie_across_gaps(struct process_teams *teams, struct team_member member)
{
    struct trace *trace = teams->trace;
    struct location *worker = &trace->locations.items[member.location];
    struct membership *membership = member_membership(trace, member);
    struct team_member last = teams->runs.items[membership->run].master;
    if (last.location == NONE || membership->enter == NONE)
        return;
    const struct location *master = &trace->locations.items[last.location];
    patan_time begin = trace_time(trace, member.location, membership->begin);
    patan_time enter = trace_time(trace, member.location, membership->enter);
    patan_time end = trace_time(trace, member.location, membership->end);
    const struct membership *joining = member_membership(trace, last), *forking = joining;
    while (forking > master->memberships.items &&
           (forking->run != membership->run || trace_time(trace, last.location, forking->begin) > enter))
        forking--;
    if (forking->run != membership->run || trace_time(trace, last.location, forking->begin) > enter)
        return;
    bool has_fork = !location_gap_at(worker, membership->begin) && !location_gap_at(master, forking->begin);
    bool has_join = !location_gap_at(worker, membership->end) && !location_gap_at(master, joining->end);
    membership->fork = forking->fork;
    membership->join = has_join ? joining->end : NONE;
    worker_stretch(worker, membership, has_fork ? trace_time(trace, last.location, forking->begin) : begin,
                   has_join ? trace_time(trace, last.location, joining->end) : end);
}

static void worker_attach(struct process_teams *teams, struct team_member member)
{
    struct trace *trace = teams->trace;
    struct location *worker = &trace->locations.items[member.location];
    struct subtree_mover *mover = &teams->movers[worker->info.thread];
    struct membership *membership = member_membership(trace, member);
    struct team_member master = teams->runs.items[membership->run].master;
    struct entry *entries = worker->timeline.entries.items;
    uint32_t construct = membership->enter == NONE ? OUTSIDE : entries[membership->enter].node, target = OUTSIDE;
    if (membership->fork_id != UINT64_MAX) {
        worker_tie_across_gaps(teams, member);
        target = construct;
    } else if (master.location != NONE) {
        const struct membership *leading = member_membership(trace, master);
        target = subtree_import(mover, (struct moment){master.location, leading->enter});
        membership->fork = leading->fork;
        membership->join = leading->end;
        worker_stretch(worker, membership, trace_time(trace, master.location, leading->begin),
                       trace_time(trace, master.location, leading->end));
        uint32_t above = trace->locations.items[master.location].master;
        if (worker->master == NONE && (above == NONE ? master.location : above) != member.location)
            worker->master = above == NONE ? master.location : above;
    } else if (construct != OUTSIDE) {
        struct call_node model = worker->tree.nodes.items[construct];
        target = call_tree_child(&worker->tree, OUTSIDE, model.region, model.site, model.kind);
    }
    if (construct != target && construct != OUTSIDE)
        subtree_move(mover, membership->begin, membership->end, construct, target);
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

static struct moment task_start(const struct process_teams *teams, uint64_t task)
{
    for (uint32_t thread = 0; thread < teams->process.location_count; thread++) {
        uint32_t location = teams->process.first_location + thread;
        uint32_t position = id_map_get(&teams->trace->locations.items[location].start_by_task, task);
        if (position != NONE)
            return (struct moment){location, position};
    }
    return (struct moment){NONE, 0};
}

/* A task whose start is unknown counts for the parallel region itself. */
static void resumptions_attach(struct process_teams *teams, struct subtree_mover *mover)
{
    const struct location *location = mover->location;
    const struct entry *entries = location->timeline.entries.items;
    array_each (resumption, &location->resumptions) {
        /* Attaching the teams may have moved the placeholder. */
        uint32_t placeholder = entries[resumption->position].node;
        const struct call_node *nodes = location->tree.nodes.items;
        while (placeholder != OUTSIDE &&
               teams->trace->regions.items[nodes[placeholder].region].role != ROLE_PLACEHOLDER)
            placeholder = nodes[placeholder].parent;
        if (placeholder == OUTSIDE)
            continue;
        uint32_t next = resumption == array_last(&location->resumptions) ? NONE : resumption[1].position;
        uint32_t end = MIN(next, location->timeline.entries.count);
        uint32_t construct = nodes[placeholder].parent;
        struct moment start = task_start(teams, resumption->task);
        subtree_move(mover, resumption->position, end, placeholder,
                     start.location == NONE ? construct : subtree_import(mover, start));
    }
}

static void attach_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct process_teams teams = {.trace = trace, .process = trace->processes.items[rank]};
    uint32_t threads = teams.process.location_count;
    g_autofree struct subtree_mover *movers = teams.movers = g_new0(struct subtree_mover, threads);
    struct id_map run_by_key = {0};
    for (uint32_t thread = 0; thread < threads; thread++) {
        movers[thread] = (struct subtree_mover){.trace = trace, .location = process_location(trace, rank, thread)};
        runs_find(&teams, teams.process.first_location + thread, &run_by_key);
    }
    id_map_free(&run_by_key);
    for (uint32_t thread = 0; thread < threads; thread++)
        worker_take_root(&movers[thread]);

    /* A nested team's master may be a worker, and has to be in its place first. */
    array_sort(&teams.workers, forked_before(&teams, *a, *b));
    array_each (member, &teams.workers)
        worker_attach(&teams, *member);
    for (uint32_t thread = 0; thread < threads; thread++)
        resumptions_attach(&teams, &movers[thread]);
    for (uint32_t thread = 0; thread < threads; thread++) {
        array_each (membership, &movers[thread].location->memberships)
            management_mark(movers[thread].location, membership);
        subtree_mover_free(&movers[thread]);
    }
    array_free(&teams.runs);
    array_free(&teams.workers);
}

void teams_attach(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, attach_process, trace);
}
