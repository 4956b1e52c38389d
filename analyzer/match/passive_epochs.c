/*
 * Lock epochs. An origin asks its targets two things: whose release each of its locks had to wait for, and then when
 * the target next entered MPI during each of its calls.
 */
#include <stdatomic.h>

#include "analyzer/match/match.h"
#include "analyzer/support/sort.h"

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(patan_time) time_array;

struct matching {
    struct trace *trace;
    struct exchange *exchange;
    atomic_bool *has_exclusive; /* By window. Without an exclusive lock, Win_lock_all need not write to every rank. */
    index_array *lock_of;       /* By process and call: the lock that opened the call's epoch, or NONE. */
};

struct question {
    patan_time from, until; /* For a lock, both are its release. */
    struct moment release;
    uint32_t window, record, asker;
    bool is_exclusive;
};

struct answer {
    patan_time time;
    struct moment moment;
    uint32_t record;
};

static uint32_t address_of(const struct trace *trace, uint32_t rank)
{
    return trace->processes.items[rank].first_location;
}

static void find_epochs(uint32_t rank, void *context)
{
    struct matching *matching = context;
    struct records *records = &matching->trace->processes.items[rank].records;
    array_of_zeros(&matching->lock_of[rank], records->rma_calls.count);
    uint32_t *lock_of = matching->lock_of[rank].items;
    struct id_map open = {0}; /* (window, target) to lock. */
    for (uint32_t i = 0; i < records->rma_calls.count; i++) {
        struct rma_call *call = &records->rma_calls.items[i];
        uint64_t key = id_pair(call->window, call->target);
        if (call->action == RMA_LOCK)
            id_map_put(&open, key, i);
        if (call->is_exclusive)
            matching->has_exclusive[call->window] = true;
        lock_of[i] = call->action == RMA_UNLOCK ? id_map_take(&open, key) : id_map_get(&open, key);
        if (lock_of[i] == NONE)
            lock_of[i] = id_map_get(&open, id_pair(call->window, NONE));
        if (call->action >= RMA_FENCE && call->action < RMA_LOCK)
            lock_of[i] = NONE;
        call->in_epoch = lock_of[i] != NONE || call->action == RMA_FLUSH;
        call->epoch = PATAN_LOCK_EPOCH;
    }
    id_map_free(&open);
}

static void ask_about_locks(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    const struct records *records = &trace->processes.items[rank].records;
    struct outbox outbox = {.from = address_of(trace, rank)};
    array_each (unlock, &records->rma_calls) {
        uint32_t lock = matching->lock_of[rank].items[unlock - records->rma_calls.items];
        uint32_t group = trace->communicators.items[unlock->window].group;
        if (unlock->action != RMA_UNLOCK || lock == NONE || group == NONE || !matching->has_exclusive[unlock->window])
            continue;
        patan_time released = trace_time(trace, unlock->call.location, unlock->release);
        struct question question = {released, released,    {unlock->call.location, unlock->release},   unlock->window,
                                    lock,     outbox.from, records->rma_calls.items[lock].is_exclusive};
        if (moment_gap(trace, unlock->call))
            question.release.location = NONE;
        if (unlock->target != NONE)
            *outbox_push(&outbox, address_of(trace, unlock->target), struct question) = question;
        else
            array_each (target, &trace->groups.items[group].processes)
                *outbox_push(&outbox, address_of(trace, *target), struct question) = question;
    }
    exchange_hand_in(matching->exchange, &outbox);
}

/* The locks on a target were granted in the order of their releases. */
static void answer_about_locks(uint32_t rank, void *context)
{
    struct matching *matching = context;
    struct outbox outbox = {.from = address_of(matching->trace, rank)};
    ARRAY(struct question) locks = {0};
    exchange_collect_into(&locks, matching->exchange, outbox.from);
    array_sort(&locks, a->window != b->window ? a->window < b->window : a->until < b->until);
    const struct question *last = NULL, *last_exclusive = NULL;
    array_each (lock, &locks) {
        const struct question *conflict = lock->is_exclusive ? last : last_exclusive;
        if (conflict && conflict->window == lock->window && conflict->release.location != NONE)
            *outbox_push(&outbox, lock->asker, struct answer) =
                (struct answer){conflict->until, conflict->release, lock->record};
        last = lock;
        last_exclusive = lock->is_exclusive ? lock : last_exclusive;
    }
    array_free(&locks);
    exchange_hand_in(matching->exchange, &outbox);
}

/* Keeps each record's latest answer in its field at `offset`, and returns those answers' times. */
static time_array answers_file(struct matching *matching, uint32_t rank, size_t offset)
{
    struct records *records = &matching->trace->processes.items[rank].records;
    time_array times = {0};
    array_of_zeros(&times, records->rma_calls.count);
    array_each (time, &times)
        *time = INT64_MIN;
    exchange_each_received (const struct answer, answer, matching->exchange, address_of(matching->trace, rank)) {
        g_assert(times.items && answer->record < times.count);
        if (answer->time > times.items[answer->record]) {
            times.items[answer->record] = answer->time;
            *(struct moment *)((char *)&records->rma_calls.items[answer->record] + offset) = answer->moment;
        }
    }
    return times;
}

/* A call for all targets concerns those that a transfer has been aimed at since they were last flushed. */
static void ask_unflushed(struct id_map *unflushed, struct question question, struct outbox *outbox,
                          const struct trace *trace)
{
    struct id_map other_windows = {0};
    for (size_t slot = 0; slot < unflushed->capacity; slot++) {
        struct id_slot entry = unflushed->slots[slot];
        if (entry.value != NONE && entry.key >> 32 == question.window)
            *outbox_push(outbox, address_of(trace, entry.value), struct question) = question;
        else if (entry.value != NONE)
            id_map_put(&other_windows, entry.key, entry.value);
    }
    id_map_free(unflushed);
    *unflushed = other_windows;
}

static void ask_about_progress(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    const struct records *records = &trace->processes.items[rank].records;
    time_array granted = answers_file(matching, rank, offsetof(struct rma_call, awaited));
    struct outbox outbox = {.from = address_of(trace, rank)};
    struct id_map unflushed = {0};
    for (uint32_t i = 0; i < records->rma_calls.count; i++) {
        struct rma_call *call = &records->rma_calls.items[i];
        uint32_t lock = matching->lock_of[rank].items[i];
        if (!call->in_epoch)
            continue;
        struct question question = {.from = trace_time(trace, call->call.location, call->call.position),
                                    .until = call_leave_time(trace, call->call),
                                    .window = call->window,
                                    .record = i,
                                    .asker = outbox.from};
        if (lock != NONE) {
            call->awaited = records->rma_calls.items[lock].awaited;
            question.from =
                granted.items[lock] < question.until ? MAX(question.from, granted.items[lock]) : question.from;
        }
        if (call->target == NONE) {
            ask_unflushed(&unflushed, question, &outbox, trace);
        } else if (call->target != rank) {
            *outbox_push(&outbox, address_of(trace, call->target), struct question) = question;
            if (rma_is_transfer(call))
                id_map_put(&unflushed, id_pair(call->window, call->target), call->target);
            else
                id_map_take(&unflushed, id_pair(call->window, call->target));
        }
    }
    id_map_free(&unflushed);
    array_free(&granted);
    exchange_hand_in(matching->exchange, &outbox);
}

/* The first position in the question's interval at which the location is inside MPI or in a gap, or NONE. */
static uint32_t first_in_mpi(const struct location *location, const struct question *question)
{
    const struct timeline *timeline = &location->timeline;
    if (!timeline->entries.count)
        return NONE;
    for (size_t i = timeline_search(timeline, 0, timeline->entries.count - 1, question->from);
         i < timeline->entries.count && timeline->entries.items[i].time < question->until; i++)
        if (kind_is_mpi(location->tree.nodes.items[timeline->entries.items[i].node].kind) ||
            location_gap_at(location, i))
            return i;
    return NONE;
}

static void answer_about_progress(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    struct process process = trace->processes.items[rank];
    struct outbox outbox = {.from = process.first_location};
    exchange_each_received (const struct question, question, matching->exchange, outbox.from) {
        struct answer answer = {.time = INT64_MAX, .record = question->record};
        for (uint32_t i = process.first_location; i < process.first_location + process.location_count; i++) {
            uint32_t position = first_in_mpi(&trace->locations.items[i], question);
            if (position != NONE && trace_time(trace, i, position) < answer.time)
                answer = (struct answer){trace_time(trace, i, position), {i, position}, question->record};
        }
        if (answer.time > question->from && answer.time < question->until && !moment_gap(trace, answer.moment))
            *outbox_push(&outbox, question->asker, struct answer) = answer;
    }
    exchange_hand_in(matching->exchange, &outbox);
}

static void file_progress(uint32_t rank, void *context)
{
    struct matching *matching = context;
    time_array times = answers_file(matching, rank, offsetof(struct rma_call, progress));
    array_free(&times);
    array_free(&matching->lock_of[rank]);
}

static void exclusive_windows_share(struct matching *matching)
{
    ARRAY(uint32_t) windows = {0};
    for (uint32_t window = 0; window < matching->trace->communicators.count; window++)
        if (matching->has_exclusive[window])
            *array_push(&windows) = window;
    network_share(matching->exchange->network, &windows);
    array_each (window, &windows)
        matching->has_exclusive[*window] = true;
    array_free(&windows);
}

void match_passive_epochs(struct trace *trace, struct exchange *exchange)
{
    static parallel_task *const steps[] = {ask_about_locks, answer_about_locks, ask_about_progress,
                                           answer_about_progress, file_progress};
    g_autofree atomic_bool *has_exclusive = g_new0(atomic_bool, trace->communicators.count);
    g_autofree index_array *lock_of = g_new0(index_array, trace->processes.count);
    struct matching matching = {trace, exchange, has_exclusive, lock_of};
    exchange_each_process(exchange, find_epochs, &matching);
    exclusive_windows_share(&matching);
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++)
        exchange_each_process(exchange, steps[step], &matching);
}
