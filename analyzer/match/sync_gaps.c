#include "analyzer/match/sync_gaps.h"

struct sync_gaps {
    struct trace *trace;
    const struct process *process;
    stretch_array times; /* In which any thread is in a gap. */
    /* By barrier, how many threads were seen to leave it; by that barrier's index and location, the first sync. */
    ARRAY(uint32_t) leavers;
    struct id_map index_by_barrier, first_by_arrival;
    uint32_t *times_last; /* By thread: at how many barriers it was the last. */
    /* By time: the completions of tasks that were created before a gap's end, and so have no known parent. */
    ARRAY(struct moment) orphans;
};

static bool gap_lies_between(const struct sync_gaps *gaps, patan_time from, patan_time until)
{
    size_t next = array_count_leading(gap, &gaps->times, gap->until <= from);
    return next < gaps->times.count && gaps->times.items[next].from < until;
}

static uint64_t barrier_key(const struct trace *trace, const struct sync *sync)
{
    return id_pair(trace->locations.items[sync->call.location].memberships.items[sync->object].run, sync->order);
}

static void barriers_survey(struct sync_gaps *gaps)
{
    const struct records *records = &gaps->process->records;
    array_each (sync, &records->syncs) {
        if (!sync_is_team_barrier(sync))
            continue;
        uint32_t *leavers =
            array_find_or_add(&gaps->leavers, &gaps->index_by_barrier, barrier_key(gaps->trace, sync), 0);
        *leavers += !sync->is_cut;
        uint64_t arrival = id_pair(leavers - gaps->leavers.items, sync->call.location);
        if (id_map_get(&gaps->first_by_arrival, arrival) == NONE)
            id_map_put(&gaps->first_by_arrival, arrival, sync - records->syncs.items);
        gaps->times_last[sync->call.location - gaps->process->first_location] +=
            moment_equal(sync->awaited, sync->call);
    }
}

static void orphans_find(struct sync_gaps *gaps)
{
    const struct trace *trace = gaps->trace;
    const struct records *records = &gaps->process->records;
    struct id_map task_by_id = {0};
    array_each (task, &records->tasks)
        id_map_put(&task_by_id, task->id, task - records->tasks.items);
    array_each (signal, &records->signals) {
        uint32_t task = id_map_get(&task_by_id, signal->object);
        if (signal->kind == PATAN_OMP_TASKWAIT &&
            (task == NONE || gap_lies_between(gaps, moment_time(trace, records->tasks.items[task].created),
                                              moment_time(trace, signal->moment))))
            *array_push(&gaps->orphans) = signal->moment;
    }
    array_sort(&gaps->orphans, moment_before(trace, *a, *b));
    id_map_free(&task_by_id);
}

struct sync_gaps *sync_gaps_open(struct trace *trace, uint32_t rank)
{
    const struct process *process = &trace->processes.items[rank];
    stretch_array times = {0};
    for (uint32_t thread = 0; thread < process->location_count; thread++)
        gaps_gather(&times, process_location(trace, rank, thread));
    if (!times.count)
        return NULL;
    gaps_unite(&times, 0);
    struct sync_gaps *gaps = g_new(struct sync_gaps, 1);
    *gaps = (struct sync_gaps){trace, process, times, .times_last = g_new0(uint32_t, process->location_count)};
    barriers_survey(gaps);
    orphans_find(gaps);
    return gaps;
}

void sync_gaps_close(struct sync_gaps *gaps)
{
    if (!gaps)
        return;
    array_free(&gaps->times);
    array_free(&gaps->leavers);
    array_free(&gaps->orphans);
    id_map_free(&gaps->index_by_barrier);
    id_map_free(&gaps->first_by_arrival);
    g_free(gaps->times_last);
    g_free(gaps);
}

/* The threads' gaps do not begin and end at the very same time. What is unknown must be a small part of a wait. */
static patan_time sync_tolerance(const struct trace *trace, const struct sync *sync)
{
    enum { UNKNOWN_PART = 10 };
    return (trace_time(trace, sync->call.location, sync->end) - moment_time(trace, sync->call)) / UNKNOWN_PART;
}

/* Where a thread's gap begins that goes with the one that has cut the sync; else NONE. */
static uint32_t gap_find_alike(const struct trace *trace, uint32_t index, const struct sync *sync)
{
    const struct location *location = &trace->locations.items[index];
    patan_time cut = trace_time(trace, sync->call.location, sync->end);
    size_t next = array_count_leading(gap, &location->gaps, gap_times(location, gap).until <= cut);
    if (next == location->gaps.count ||
        gap_times(location, &location->gaps.items[next]).from < cut - sync_tolerance(trace, sync))
        return NONE;
    return location->gaps.items[next].first;
}

/* NULL unless the location is in that run at that position. */
static const struct membership *membership_find(const struct location *location, uint32_t position, uint32_t run)
{
    uint32_t index = array_count_leading(membership, &location->memberships, membership->begin <= position) - 1;
    for (; index != NONE; index = location->memberships.items[index].enclosing)
        if (location->memberships.items[index].run == run && location->memberships.items[index].end >= position)
            return &location->memberships.items[index];
    return NULL;
}

/* A thread may be slow to leave a barrier that another has passed in the gap. That is no waiting. */
static bool barrier_was_passed(const struct sync_gaps *gaps, const struct sync *sync)
{
    const struct trace *trace = gaps->trace;
    patan_time time = moment_time(trace, sync->call) + sync_tolerance(trace, sync);
    for (uint32_t thread = 0; thread < gaps->process->location_count; thread++) {
        const struct location *other = &trace->locations.items[gaps->process->first_location + thread];
        size_t next = array_count_leading(gap, &other->gaps, gap_times(other, gap).until <= time);
        const struct membership *membership =
            next ? membership_find(other, other->gaps.items[next - 1].end, barrier_key(trace, sync) >> 32) : NULL;
        if (membership && membership->barriers > sync->order)
            return true;
    }
    return false;
}

/* It awaits a thread that has not arrived by the gap, and of several such the one that is most often the last. */
static bool cut_barrier_match(const struct sync_gaps *gaps, struct sync *sync, uint32_t barrier, uint32_t size)
{
    const struct trace *trace = gaps->trace;
    patan_time cut = trace_time(trace, sync->call.location, sync->end);
    struct moment last = sync->call;
    uint32_t arrived = 0, latest = NONE;
    for (uint32_t thread = 0; thread < gaps->process->location_count; thread++) {
        uint32_t index = gaps->process->first_location + thread;
        uint32_t first = id_map_get(&gaps->first_by_arrival, id_pair(barrier, index));
        struct moment arrival = first == NONE ? sync->call : gaps->process->records.syncs.items[first].call;
        if (first != NONE && moment_time(trace, arrival) <= cut) {
            arrived++;
            last = moment_before(trace, last, arrival) ? arrival : last;
            continue;
        }
        uint32_t position = MIN(gap_find_alike(trace, index, sync), first == NONE ? NONE : arrival.position);
        const struct location *location = &trace->locations.items[index];
        const struct gap *gap = location_gap_at(location, position);
        if (position != NONE && (!gap || gap->first == position) &&
            membership_find(location, position, barrier_key(trace, sync) >> 32) &&
            (latest == NONE || gaps->times_last[thread] > gaps->times_last[latest])) {
            latest = thread;
            sync->awaited = (struct moment){index, position};
        }
    }
    if (latest == NONE)
        sync->awaited = last;
    return latest != NONE || arrived >= size;
}

static bool barrier_review(const struct sync_gaps *gaps, struct sync *sync)
{
    const struct trace *trace = gaps->trace;
    uint32_t barrier = id_map_get(&gaps->index_by_barrier, barrier_key(trace, sync));
    uint32_t size = trace->locations.items[sync->call.location].memberships.items[sync->object].size;
    if (moment_gap(trace, sync->call) && barrier_was_passed(gaps, sync)) {
        sync->awaited.location = NONE;
        return true;
    }
    if (sync->is_cut ? !cut_barrier_match(gaps, sync, barrier, size) : gaps->leavers.items[barrier] < size)
        return false;
    /* A thread that is there when its gap ends has arrived at some time in the gap. */
    const struct location *other = &trace->locations.items[sync->awaited.location];
    const struct gap *gap = location_gap_at(other, sync->awaited.position);
    return !gap || gap->first == sync->awaited.position ||
           moment_time(trace, sync->awaited) - moment_time(trace, sync->call) <= sync_tolerance(trace, sync);
}

static bool is_in_task(const struct trace *trace, struct moment moment)
{
    const struct location *location = &trace->locations.items[moment.location];
    const struct call_node *nodes = location->tree.nodes.items;
    uint32_t node = location->timeline.entries.items[moment.position].node;
    while (node != OUTSIDE && trace->regions.items[nodes[node].region].role != ROLE_TASK)
        node = nodes[node].parent;
    return node != OUTSIDE;
}

/* A thread that has found nothing to run by the gap is waiting for a task that another thread runs then. */
static bool cut_taskwait_match(const struct sync_gaps *gaps, struct sync *sync)
{
    const struct trace *trace = gaps->trace;
    const struct location *location = &trace->locations.items[sync->call.location];
    const struct entry *entries = location->timeline.entries.items;
    const struct gap *gap = location_gap_at(location, sync->end);
    if (!gap || entries[gap->first].node != entries[sync->call.position].node)
        return false;
    for (uint32_t step = 1; step < gaps->process->location_count; step++) {
        uint32_t index = gaps->process->first_location + (location->info.thread + step) % gaps->process->location_count;
        sync->awaited = (struct moment){index, gap_find_alike(trace, index, sync)};
        if (sync->awaited.position != NONE && is_in_task(trace, sync->awaited))
            return true;
    }
    return false;
}

/* Of the tasks that may be its children, the last that another thread completes during the wait has ended it. */
static void taskwait_adopt_orphans(const struct sync_gaps *gaps, struct sync *sync)
{
    const struct trace *trace = gaps->trace;
    patan_time end = trace_time(trace, sync->call.location, sync->end);
    for (size_t i = array_count_leading(orphan, &gaps->orphans, moment_time(trace, *orphan) <= end);
         i-- > 0 && moment_before(trace, sync->call, gaps->orphans.items[i]);) {
        struct moment orphan = gaps->orphans.items[i];
        if (orphan.location == sync->call.location)
            continue;
        if (sync->awaited.location == NONE || moment_before(trace, sync->awaited, orphan))
            sync->awaited = orphan;
        return;
    }
}

static bool sync_is_measured(const struct sync_gaps *gaps, struct sync *sync)
{
    const struct trace *trace = gaps->trace;
    bool is_for_tasks = sync->kind == PATAN_OMP_TASKWAIT || sync->kind == PATAN_OMP_TASKGROUP;
    if (sync_is_team_barrier(sync))
        return barrier_review(gaps, sync);
    if (sync->is_cut)
        return is_for_tasks && cut_taskwait_match(gaps, sync);
    if (sync->kind == PATAN_PTHREAD_JOIN)
        return true;
    if (sync->may_have_older_children)
        taskwait_adopt_orphans(gaps, sync);
    /* A later signal than the one that was found may lie in a gap. For a lock, the order may be wrong after one. */
    patan_time signal = sync->awaited.location == NONE ? INT64_MIN : moment_time(trace, sync->awaited);
    patan_time from = sync_is_for_lock(sync->kind) ? signal : MAX(signal, moment_time(trace, sync->call));
    patan_time tolerance = is_for_tasks ? sync_tolerance(trace, sync) : 0;
    return !gap_lies_between(gaps, from + tolerance, trace_time(trace, sync->call.location, sync->end));
}

void sync_gaps_review(const struct sync_gaps *gaps, struct sync *sync)
{
    if (sync_is_measured(gaps, sync))
        return;
    sync->awaited.location = NONE;
    *array_push(&gaps->trace->locations.items[sync->call.location].unmeasured) = sync->call.position;
}
