/*
 * The folding of OpenMP's records. It enters and leaves constructs when the finisher would (finisher/adapters/openmp/),
 * and leaves to it whatever needs names or the source.
 */
#include "recorder/format/openmp.h"
#include "recorder/inject/fold/adapter.h"

#include <string.h>

/* What it keeps in a fold_scope. */
struct __attribute__((may_alias)) construct {
    uint64_t id; /* of a parallel region or a task */
    union {
        uint32_t region_depth; /* of the parallel region around it, or 0 */
        uint32_t barriers;     /* of a parallel region */
    };
    uint16_t number, size;
};

struct tally {
    struct fold_key key;
    struct journal_omp_object record;
};

struct state {
    struct fold_table
        joins; /* in the present gap: the last of each level and size. Its workers may never learn of it. */
    struct fold_table held; /* nestable locks */
    uint32_t ticks_per_ms;
    uint32_t team_size; /* of the latest team */
};

static struct construct *construct_at(const struct fold *fold, uint32_t depth)
{
    return (struct construct *)fold_scope(fold, depth)->data;
}

/* Outside all constructs, at depth 0, a thread is a team by itself. */
static const struct journal_omp_scope *key_at(const struct fold *fold, uint32_t depth)
{
    static const struct journal_omp_scope outside = {.head.detail = OMP_PARALLEL};
    return depth > 0 ? (const void *)fold_path_key(fold, fold_scope(fold, depth)->path) : &outside;
}

static enum omp_construct kind_at(const struct fold *fold, uint32_t depth)
{
    return key_at(fold, depth)->head.detail;
}

/* The innermost construct that is no deeper than that. */
static uint32_t construct_find(const struct fold *fold, uint32_t depth)
{
    while (depth > 0 && (fold_scope(fold, depth)->is_call || key_at(fold, depth)->head.kind != JOURNAL_OMP_SCOPE))
        depth--;
    return depth;
}

static uint32_t top(const struct fold *fold)
{
    return construct_find(fold, fold->depth);
}

static uint32_t region_find(const struct fold *fold)
{
    uint32_t depth = top(fold);
    bool is_region = kind_at(fold, depth) == OMP_PARALLEL && key_at(fold, depth)->part != OMP_PART_FORK;
    return is_region ? depth : construct_at(fold, depth)->region_depth;
}

static struct construct *enter(struct fold *fold, enum omp_construct kind, enum omp_part part, uint32_t site,
                               uint64_t id)
{
    bool is_region = kind == OMP_PARALLEL && part != OMP_PART_FORK;
    struct journal_omp_scope key = {
        journal_head_make((enum journal_kind)JOURNAL_OMP_SCOPE, kind, offsetof(struct journal_omp_scope, id)),
        .site = site, .part = part, .master = is_region ? omp_id_thread(id) : 0};
    uint32_t region = region_find(fold);
    uint32_t parent = omp_construct_is_task(kind) ? fold_scope(fold, region)->path : fold_here(fold);
    bool is_visit = part != OMP_PART_FORK && part != OMP_PART_LEAD_IN;
    struct construct *construct = (void *)fold_enter(fold, fold_path_find(fold, parent, &key.head), is_visit)->data;
    *construct = (struct construct){id, .region_depth = is_region ? 0 : region};
    return construct;
}

/* Leaves the construct at that depth, if there is one, and all within it. */
static void leave(struct fold *fold, uint32_t depth)
{
    if (depth > 0)
        fold_leave_to(fold, depth - 1);
}

static void leave_if(struct fold *fold, bool condition)
{
    if (condition)
        leave(fold, top(fold));
}

/* The next timed record that is no flush, or NULL. Adds the ticks of the flushes to `flushing`. */
static const struct journal_moment *look_ahead(const struct fold *fold, const struct journal_head *head,
                                               uint64_t *flushing)
{
    for (const char *at = (const char *)head + fold_record_size(head); at < fold->input_end;
         at += fold_record_size(head)) {
        head = (const struct journal_head *)at;
        if (fold_record_size(head) - 1 >= (size_t)(fold->input_end - at))
            break;
        const struct journal_flush *flush = (const struct journal_flush *)at;
        if (head->kind == JOURNAL_FLUSH)
            *flushing += flush->end_time - flush->time;
        else if (fold->kinds[head->kind] & FOLD_TIMED)
            return (const struct journal_moment *)at;
    }
    return NULL;
}

/* ---- Teams ---- */

static void join_note(struct state *state, struct fold *fold, uint32_t size, uint64_t time, uint64_t id)
{
    struct tally *last =
        fold_table_get(fold, &state->joins, (struct fold_key){size, omp_id_level(id), 0}, sizeof *last);
    last->record = (struct journal_omp_object){
        journal_head_make((enum journal_kind)JOURNAL_OMP_JOINED, 0, sizeof last->record), size, time, id};
}

static void fork_enter(struct fold *fold, enum omp_part part, uint32_t site, uint64_t id)
{
    enter(fold, OMP_PARALLEL, part, site, id);
    enter(fold, OMP_PARALLEL, OMP_PART_FORK, 0, 0);
}

static void team_take(struct state *state, struct fold *fold, const struct journal_omp_team *team)
{
    state->team_size = team->size;
    state->ticks_per_ms = team->ticks_per_ms;
    const struct journal_omp_member *member = (const void *)look_ahead(fold, &team->head, &(uint64_t){0});
    if (!member || member->head.kind != JOURNAL_OMP_MEMBER || member->number == 0)
        return;
    /* The last join is unknown, so the closing barrier has taken the time for which the thread was idle. */
    fold->lost += fold->is_in_gap && top(fold) > 0;
    fold_leave_to(fold, 0);
    fork_enter(fold, OMP_PART_WORKER, team->site, member->fork);
}

static void member_take(const struct state *state, struct fold *fold, const struct journal_omp_member *member)
{
    if (key_at(fold, top(fold))->part != OMP_PART_FORK) {
        fold->lost += fold->is_in_gap && member->number > 0 && member->fork;
        return;
    }
    leave(fold, top(fold));
    struct construct *region = construct_at(fold, region_find(fold));
    region->number = member->number;
    region->size = state->team_size;
}

static void join_take(struct state *state, struct fold *fold)
{
    uint32_t depth = region_find(fold);
    if (depth == 0 || key_at(fold, depth)->part == OMP_PART_WORKER)
        return;
    const struct construct *region = construct_at(fold, depth);
    if (fold->is_in_gap && region->size > 1)
        join_note(state, fold, region->size, fold->now, region->id);
    leave(fold, depth);
}

/* ---- Constructs that begin and end ---- */

static bool is_in_work(const struct fold *fold)
{
    return omp_construct_shares_work(kind_at(fold, top(fold)));
}

/* Nothing is reported of a test that fails. */
static bool request_is_granted_by(const struct journal_head *next)
{
    return next->kind == JOURNAL_OMP_ACQUIRED || (next->kind == JOURNAL_OMP_END && next->detail == OMP_SET_NEST_LOCK);
}

static void begin_take(struct fold *fold, const struct journal_moment *begin)
{
    enum omp_construct kind = begin->head.detail;
    if (kind == OMP_PARALLEL || omp_construct_is_task(kind))
        return;
    leave_if(fold, key_at(fold, top(fold))->part == OMP_PART_LEAD_IN);
    if (kind == OMP_CLOSING_BARRIER) {
        uint32_t region = region_find(fold);
        if (region == 0)
            return;
        while (top(fold) > region)
            leave(fold, top(fold));
    } else if (omp_construct_shares_work(kind) || kind == OMP_BARRIER) {
        leave_if(fold, is_in_work(fold));
    }
    enter(fold, kind, OMP_PART_WHOLE, begin->site, 0);
    const struct journal_moment *next =
        omp_construct_is_routine(kind) ? look_ahead(fold, &begin->head, &(uint64_t){0}) : NULL;
    leave_if(fold, kind == OMP_FLUSH || (next && !request_is_granted_by(&next->head)));
}

/* The runtime ends a worksharing construct before the barrier that belongs to it. */
static bool work_awaits_barrier(const struct state *state, struct fold *fold, const struct journal_moment *end)
{
    uint64_t flushing = 0;
    const struct journal_moment *next = look_ahead(fold, &end->head, &flushing);
    if (!next || next->head.kind != JOURNAL_OMP_BEGIN)
        return false;
    if (next->head.detail != OMP_SOME_BARRIER)
        return next->head.detail == OMP_IMPLICIT_BARRIER;
    if (state->ticks_per_ms &&
        next->time - flushing >= end->time + (uint64_t)state->ticks_per_ms * OMP_ADJACENT_US / 1000)
        return false;
    enter(fold, OMP_SOME_BARRIER, OMP_PART_LEAD_IN, next->site, 0);
    return true;
}

static void end_take(const struct state *state, struct fold *fold, const struct journal_moment *end)
{
    enum omp_construct kind = end->head.detail;
    uint32_t depth = top(fold);
    for (; !omp_construct_is_ended_by(kind_at(fold, depth), kind); depth = construct_find(fold, depth - 1))
        if (kind_at(fold, depth) == OMP_PARALLEL)
            return;
    if (kind == OMP_PARALLEL || (omp_construct_shares_work(kind) && work_awaits_barrier(state, fold, end)))
        return;
    leave(fold, depth);
    if (omp_construct_is_barrier(kind)) {
        construct_at(fold, region_find(fold))->barriers += region_find(fold) > 0;
        leave_if(fold, is_in_work(fold));
    }
}

/* ---- Locks ---- */

static bool lock_is_nestable(enum omp_construct kind)
{
    return kind == OMP_SET_NEST_LOCK || kind == OMP_TEST_NEST_LOCK;
}

static void lock_hold(struct state *state, struct fold *fold, uint64_t lock, uint32_t count)
{
    struct tally *held = fold_table_get(fold, &state->held, (struct fold_key){lock, 0, 0}, sizeof *held);
    held->record =
        (struct journal_omp_object){journal_head_make((enum journal_kind)JOURNAL_OMP_HELD, 0, sizeof held->record),
                                    .site = held->record.site + count, .id = lock};
}

static void acquired_take(struct state *state, struct fold *fold, const struct journal_omp_object *acquired)
{
    enum omp_construct kind = kind_at(fold, top(fold));
    if (lock_is_nestable(kind))
        lock_hold(state, fold, acquired->id, 1);
    if (omp_construct_is_routine(kind))
        leave(fold, top(fold));
    else if (kind == OMP_CRITICAL || kind == OMP_ORDERED)
        enter(fold, kind, OMP_PART_FOLLOW_UP, 0, 0);
}

static void released_take(struct state *state, struct fold *fold, const struct journal_omp_object *released)
{
    enum omp_construct kind = released->head.detail;
    struct tally *held = fold_table_find(&state->held, (struct fold_key){released->id, 0, 0});
    if (!omp_construct_takes_lock(kind) || (held && --held->record.site > 0))
        return;
    if (held)
        fold_table_remove(&state->held, held);
    if (omp_construct_is_routine(kind))
        enter(fold, kind, OMP_PART_FOLLOW_UP, released->site, 0);
    else
        leave_if(fold, kind != OMP_ATOMIC && kind_at(fold, top(fold)) == kind);
    leave_if(fold, kind_at(fold, top(fold)) == kind);
}

/* ---- Tasks ---- */

/* The depth of a task that the thread runs in its present team; else 0. */
static uint32_t task_find(const struct fold *fold, uint64_t id)
{
    uint32_t depth = top(fold);
    while (kind_at(fold, depth) != OMP_PARALLEL && construct_at(fold, depth)->id != id)
        depth = construct_find(fold, depth - 1);
    return kind_at(fold, depth) == OMP_PARALLEL ? 0 : depth;
}

/* Leaves the tasks on top of one, but not the constructs that it is in. Returns false if it is not running. */
static bool task_uncover(struct fold *fold, uint64_t id)
{
    uint32_t depth = id ? task_find(fold, id) : region_find(fold);
    if (id && depth == 0)
        return false;
    while (++depth <= fold->depth &&
           !(construct_find(fold, depth) == depth && omp_construct_is_task(kind_at(fold, depth))))
        continue;
    leave(fold, depth);
    return true;
}

static void switch_take(struct fold *fold, const struct journal_omp_switch *record)
{
    if (record->head.detail) {
        leave(fold, record->prior ? task_find(fold, record->prior) : 0);
        return;
    }
    if (kind_at(fold, top(fold)) == OMP_UNTIED_TASK) {
        if (task_uncover(fold, record->next))
            return;
        task_uncover(fold, record->prior);
    }
    if (record->next)
        enter(fold, omp_task_construct(record->next), OMP_PART_WHOLE, omp_task_site(record->next), record->next);
}

/* ---- Gaps ---- */

static void scope_take(struct state *state, struct fold *fold, const struct journal_omp_scope *scope)
{
    struct construct *construct = enter(fold, scope->head.detail, scope->part, scope->site, scope->id);
    if (scope->size > 0)
        *construct = (struct construct){scope->id, .barriers = scope->barriers, scope->number, scope->size};
    state->ticks_per_ms = scope->ticks_per_ms;
}

static void scope_resume(void *data, struct fold *fold, const struct fold_scope *scope)
{
    const struct construct *construct = (const void *)scope->data;
    struct journal_omp_scope record = {.id = construct->id,
                                       .number = construct->number,
                                       .size = construct->size,
                                       .barriers = construct->size > 0 ? construct->barriers : 0,
                                       .ticks_per_ms = ((const struct state *)data)->ticks_per_ms};
    memcpy(&record, fold_path_key(fold, scope->path), offsetof(struct journal_omp_scope, id));
    record.head = journal_head_make((enum journal_kind)JOURNAL_OMP_SCOPE, record.head.detail, sizeof record);
    record.time = fold->now;
    fold_write(fold, &record.head);
}

static void gap_write(void *data, struct fold *fold)
{
    struct state *state = data;
    for (const struct tally *join = NULL; (join = fold_table_next(&state->joins, join));)
        fold_write(fold, &join->record.head);
    fold_table_clear(&state->joins);
}

static void gap_resume(void *data, struct fold *fold)
{
    struct state *state = data;
    for (struct tally *held = NULL; (held = fold_table_next(&state->held, held));) {
        held->record.time = fold->now;
        fold_write(fold, &held->record.head);
    }
}

static void gap_merge(void *data, struct fold *fold)
{
    (void)fold;
    fold_table_clear(&((struct state *)data)->held);
}

static void take(void *state, struct fold *fold, const struct journal_head *head)
{
    const void *record = head;
    const struct journal_omp_object *object = record;
    if (head->kind > JOURNAL_OMP_LAST_TIMED)
        return;
    if (fold->phase == FOLD_MERGING) {
        join_note(state, fold, object->site, object->time, object->id);
        return;
    }
    fold_advance(fold, object->time);
    switch (head->kind) {
    case JOURNAL_OMP_FORK:
        fork_enter(fold, OMP_PART_WHOLE, object->site, object->id);
        break;
    case JOURNAL_OMP_TEAM:
        team_take(state, fold, record);
        break;
    case JOURNAL_OMP_MEMBER:
        member_take(state, fold, record);
        break;
    case JOURNAL_OMP_JOIN:
        join_take(state, fold);
        break;
    case JOURNAL_OMP_JOINED:
        fold_leave_to(fold, 0);
        break;
    case JOURNAL_OMP_BEGIN:
        begin_take(fold, record);
        break;
    case JOURNAL_OMP_END:
        end_take(state, fold, record);
        break;
    case JOURNAL_OMP_SWITCH:
        switch_take(fold, record);
        break;
    case JOURNAL_OMP_ACQUIRED:
        acquired_take(state, fold, object);
        break;
    case JOURNAL_OMP_RELEASED:
        released_take(state, fold, object);
        break;
    case JOURNAL_OMP_HELD:
        lock_hold(state, fold, object->id, object->site);
        break;
    case JOURNAL_OMP_SCOPE:
        scope_take(state, fold, record);
        break;
    default:
        break;
    }
}

/* A flush is taken along wherever the record after it decides something. */
static bool joins_next(const struct journal_head *head, const struct journal_head *next)
{
    if (head->kind == JOURNAL_OMP_BEGIN && omp_construct_takes_lock(head->detail))
        return next->kind == JOURNAL_FLUSH || request_is_granted_by(next);
    if (head->kind == JOURNAL_OMP_END && omp_construct_shares_work(head->detail))
        return next->kind == JOURNAL_FLUSH ||
               (next->kind == JOURNAL_OMP_BEGIN &&
                (next->detail == OMP_IMPLICIT_BARRIER || next->detail == OMP_SOME_BARRIER));
    return (head->kind == JOURNAL_OMP_FORK || head->kind == JOURNAL_OMP_TEAM) &&
           (next->kind == JOURNAL_FLUSH || next->kind == JOURNAL_OMP_TEAM || next->kind == JOURNAL_OMP_MEMBER);
}

static void state_close(void *data)
{
    struct state *state = data;
    fold_table_free(&state->joins);
    fold_table_free(&state->held);
}

static const uint8_t kinds[UINT8_MAX + 1] = {[JOURNAL_OMP_FORK... JOURNAL_OMP_HELD] = FOLD_TIMED,
                                             [JOURNAL_OMP_DEPENDENCE] = FOLD_AFTER,
                                             [JOURNAL_OMP_CHUNK] = FOLD_BEFORE};

const struct fold_adapter omp_fold_adapter = {.kinds = kinds,
                                              .state_size = sizeof(struct state),
                                              .take = take,
                                              .joins_next = joins_next,
                                              .gap_write = gap_write,
                                              .gap_resume = gap_resume,
                                              .scope_resume = scope_resume,
                                              .gap_merge = gap_merge,
                                              .close = state_close};
