/* Threads wait only for threads of their own process, so this needs no mail. */
#include "analyzer/match/match.h"
#include "analyzer/match/sync_gaps.h"
#include "analyzer/support/sort.h"

static patan_time sync_end(const struct trace *trace, const struct sync *sync)
{
    return trace_time(trace, sync->call.location, sync->end);
}

/* ---- Barriers ---- */

static void match_team_barriers(const struct trace *trace, struct records *records)
{
    struct id_map last_by_barrier = {0};
    for (int pass = 0; pass < 2; pass++) {
        array_each (sync, &records->syncs) {
            if (!sync_is_team_barrier(sync) || sync->is_cut)
                continue;
            uint32_t run = trace->locations.items[sync->call.location].memberships.items[sync->object].run;
            uint32_t last = id_map_get(&last_by_barrier, id_pair(run, sync->order));
            if (pass == 1)
                sync->awaited = records->syncs.items[last].call;
            else if (last == NONE || moment_before(trace, records->syncs.items[last].call, sync->call))
                id_map_put(&last_by_barrier, id_pair(run, sync->order), sync - records->syncs.items);
        }
    }
    id_map_free(&last_by_barrier);
}

/* A round consists of all who arrive before the first of them leaves, each thread once. */
static void match_thread_barriers(const struct trace *trace, struct records *records)
{
    ARRAY(struct sync *) arrivals = {0};
    struct id_map round_by_location = {0};
    array_each (sync, &records->syncs)
        if (sync->kind == PATAN_PTHREAD_BARRIER)
            *array_push(&arrivals) = sync;
    array_sort(&arrivals, (*a)->object != (*b)->object ? (*a)->object < (*b)->object
                                                       : moment_before(trace, (*a)->call, (*b)->call));
    for (size_t first = 0, end = 0; first < arrivals.count; first = end) {
        for (patan_time over = INT64_MAX; end < arrivals.count; end++) {
            const struct sync *next = arrivals.items[end];
            if (next->object != arrivals.items[first]->object || moment_time(trace, next->call) > over ||
                id_map_put(&round_by_location, next->call.location, first) == first)
                break;
            over = MIN(over, sync_end(trace, next));
        }
        for (size_t i = first; i < end; i++)
            arrivals.items[i]->awaited = arrivals.items[end - 1]->call;
    }
    id_map_free(&round_by_location);
    array_free(&arrivals);
}

/* ---- Tasks ---- */

/* Keeps the later of two signals for an id. */
static void signal_keep_later(const struct trace *trace, const struct records *records, struct id_map *map, uint64_t id,
                              uint32_t signal)
{
    uint32_t known = id_map_get(map, id);
    if (known == NONE ||
        moment_before(trace, records->signals.items[known].moment, records->signals.items[signal].moment))
        id_map_put(map, id, signal);
}

/* A task's completion becomes a signal to its parent; so does, for task groups, that of its last descendant. */
static void signals_address_parents(const struct trace *trace, struct records *records)
{
    struct id_map completion = {0}, last_in_subtree = {0};
    array_each (signal, &records->signals)
        if (signal->kind == PATAN_OMP_TASKWAIT)
            id_map_put(&completion, signal->object, signal - records->signals.items);
    bool has_groups = false;
    array_each (sync, &records->syncs)
        has_groups |= sync->kind == PATAN_OMP_TASKGROUP;
    if (has_groups)
        array_sort(&records->tasks, moment_before(trace, b->created, a->created));

    array_each (task, &records->tasks) {
        uint32_t own = id_map_get(&completion, task->id);
        if (own == NONE)
            continue;
        records->signals.items[own].object = task->parent;
        if (has_groups) {
            signal_keep_later(trace, records, &last_in_subtree, task->id, own);
            uint32_t last = id_map_get(&last_in_subtree, task->id);
            signal_keep_later(trace, records, &last_in_subtree, task->parent, last);
            struct signal signal = {task->parent, 0, PATAN_OMP_TASKGROUP, records->signals.items[last].moment};
            *array_push(&records->signals) = signal;
        }
    }
    id_map_free(&completion);
    id_map_free(&last_in_subtree);
}

static void task_starts_link(struct records *records)
{
    struct id_map task_by_id = {0};
    array_each (task, &records->tasks)
        id_map_put(&task_by_id, task->id, task - records->tasks.items);
    array_each (start, &records->task_starts) {
        uint32_t task = id_map_get(&task_by_id, start->id);
        if (task != NONE && records->tasks.items[task].created.location != start->created.location)
            *array_push(&records->task_links) = (struct task_link){records->tasks.items[task].created, start->created};
    }
    id_map_free(&task_by_id);
}

/* ---- Whatever a signal ends ---- */

static int signal_compare_key(const struct signal *a, const struct signal *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool signal_before(const struct trace *trace, const struct signal *a, const struct signal *b)
{
    int order = signal_compare_key(a, b);
    return order ? order < 0 : moment_before(trace, a->moment, b->moment);
}

/* Whether a signal comes before the key, or has it and is not later than `time`. */
static bool signal_is_by(const struct trace *trace, const struct signal *signal, const struct signal *key,
                         patan_time time)
{
    int order = signal_compare_key(signal, key);
    return order < 0 || (order == 0 && moment_time(trace, signal->moment) <= time);
}

/* A lock awaits the last release of an earlier acquisition; anything else, another thread's last signal before its end.
 */
static void sync_find_signal(const struct trace *trace, const struct records *records, struct sync *sync)
{
    bool lock = sync_is_for_lock(sync->kind);
    struct signal key = {.object = sync->object, .order = sync->order, .kind = lock ? PATAN_OMP_LOCK : sync->kind};
    patan_time time = lock ? INT64_MIN : sync_end(trace, sync);
    size_t i = array_count_leading(signal, &records->signals, signal_is_by(trace, signal, &key, time));
    while (i-- > 0) {
        const struct signal *signal = &records->signals.items[i];
        if (signal->kind != key.kind || signal->object != key.object)
            return;
        if (lock || signal->moment.location != sync->call.location) {
            sync->awaited = signal->moment;
            return;
        }
        if (moment_before(trace, signal->moment, sync->call))
            return;
    }
}

/* A wait for tasks needs all that have ended since the last such wait, not only the one that it awaited longest. */
static void sync_link_tasks(const struct trace *trace, struct records *records, const struct sync *sync,
                            bool *is_linked)
{
    struct signal key = {.object = sync->object, .order = sync->order, .kind = sync->kind};
    size_t i = array_count_leading(signal, &records->signals, signal_is_by(trace, signal, &key, sync_end(trace, sync)));
    while (i-- > 0 && !is_linked[i] && signal_compare_key(&records->signals.items[i], &key) == 0) {
        struct moment completion = records->signals.items[i].moment;
        is_linked[i] = true;
        if (completion.location != sync->call.location)
            *array_push(&records->task_links) = (struct task_link){completion, {sync->call.location, sync->end}};
    }
}

/* A worker spins until the main thread hands out work. The nearest that the trace has is that thread's last entry. */
static void spin_await_master(const struct trace *trace, uint32_t master, struct sync *sync)
{
    const struct timeline *timeline = &trace->locations.items[master].timeline;
    if (!timeline->entries.count)
        return;
    struct moment last = {master, timeline_search(timeline, 0, timeline->entries.count - 1, sync_end(trace, sync) - 1)};
    if (moment_before(trace, sync->call, last) && moment_time(trace, last) < sync_end(trace, sync))
        sync->awaited = last;
}

static void thread_find_creation(const struct trace *trace, const struct records *records, uint32_t index)
{
    struct location *location = &trace->locations.items[index];
    if (!location->thread_id || !location->timeline.entries.count)
        return;
    struct sync begin = {location->thread_id, ORDER_OF_CREATION, PATAN_PTHREAD_JOIN, .call = {index, 0},
                         .awaited.location = NONE};
    sync_find_signal(trace, records, &begin);
    location->creation = begin.awaited;
}

static void match_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct records *records = &trace->processes.items[rank].records;
    match_team_barriers(trace, records);
    match_thread_barriers(trace, records);
    task_starts_link(records);
    struct sync_gaps *gaps = sync_gaps_open(trace, rank);
    signals_address_parents(trace, records);
    array_sort(&records->signals, signal_before(trace, a, b));
    g_autofree bool *is_linked = g_new0(bool, records->signals.count);
    uint32_t master = trace->processes.items[rank].first_location;
    array_each (sync, &records->syncs) {
        if (sync->kind == PATAN_PTHREAD_CONDITION && sync->object == SPIN_OBJECT && sync->call.location != master)
            spin_await_master(trace, master, sync);
        else if (sync->awaited.location == NONE)
            sync_find_signal(trace, records, sync);
        if (gaps)
            sync_gaps_review(gaps, sync);
        if (sync->kind == PATAN_OMP_TASKWAIT || sync->kind == PATAN_OMP_TASKGROUP)
            sync_link_tasks(trace, records, sync, is_linked);
    }
    for (uint32_t thread = 1; thread < trace->processes.items[rank].location_count; thread++)
        thread_find_creation(trace, records, master + thread);
    sync_gaps_close(gaps);
    array_free(&records->task_starts);
    array_free(&records->signals);
    array_free(&records->tasks);
}

void match_syncs(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, match_process, trace);
}
