/* Takes the records step by step, and decides of each step whether it is kept. */
#include "recorder/format/event_tags.h"
#include "recorder/inject/fold/core.h"
#include "recorder/inject/fold/steps.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* The usual step ends within so many bytes. */
    STEP_BYTES = 4096,
    STATE_ALIGNMENT = 16,
};

struct fold *fold_open(struct fold_client client)
{
    size_t offsets[FOLD_ADAPTERS_MAX] = {0}, size = sizeof(struct fold);
    for (size_t row = 0; fold_adapters[row]; row++) {
        offsets[row] = roundup(size, STATE_ALIGNMENT);
        size = offsets[row] + fold_adapters[row]->state_size;
    }
    struct fold *fold = memory_map(size);
    if (!fold)
        return NULL;
    fold->client = client;
    fold->size = size;
    memset(fold->kinds, FOLD_AFTER, sizeof fold->kinds);
    memset(fold->rows, NO_ROW, sizeof fold->rows);
    fold->kinds[JOURNAL_ENTER] = fold->kinds[JOURNAL_RETURN] = fold->kinds[JOURNAL_FLUSH] = FOLD_TIMED;
    fold->kinds[JOURNAL_GAP_BEGIN] = FOLD_TIMED;
    fold->kinds[JOURNAL_STOP] = FOLD_AFTER | FOLD_KEPT;
    for (size_t row = 0; fold_adapters[row]; row++) {
        fold->states[row] = (char *)fold + offsets[row];
        for (size_t kind = 0; kind <= UINT8_MAX; kind++) {
            if (fold_adapters[row]->kinds[kind]) {
                fold->kinds[kind] = fold_adapters[row]->kinds[kind];
                fold->rows[kind] = row;
            }
        }
    }
    if (paths_open(fold))
        return fold;
    fold_close(fold);
    return NULL;
}

void fold_close(struct fold *fold)
{
    if (!fold)
        return;
    for (size_t row = 0; fold_adapters[row]; row++)
        if (fold_adapters[row]->close)
            fold_adapters[row]->close(fold->states[row]);
    struct fold_array *arrays[] = {&fold->paths,    &fold->keys,   &fold->scopes, &fold->outer_calls,
                                   &fold->numbered, &fold->merged, &fold->held};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fold_array_free(arrays[i]);
    fold_table_free(&fold->path_table);
    fold_table_free(&fold->sums);
    fold_table_free(&fold->samples.sums);
    fold_table_free(&fold->samples.blocks);
    memory_unmap(fold, fold->size);
}

void fold_hand_over(struct fold *fold, void *context)
{
    fold->client.context = context;
}

struct fold_counts fold_count(const struct fold *fold)
{
    return fold->counts;
}

void *fold_grow(struct fold *fold, struct fold_array *array, size_t size)
{
    void *room = fold_array_grow(array, size);
    if (!room)
        fold->error = ENOMEM;
    return room;
}

void *fold_table_add(struct fold *fold, struct fold_table *table, struct fold_key key, size_t size)
{
    void *entry = fold_table_insert(table, key, size);
    if (entry)
        return entry;
    fold->error = ENOMEM;
    return memset(fold->spare, 0, sizeof fold->spare);
}

void fold_write(struct fold *fold, const struct journal_head *head)
{
    fold->counts.for_gaps += fold_record_size(head);
    if (!fold->error)
        fold->error = fold->client.write(fold->client.context, head, fold_record_size(head));
}

void fold_write_copies(struct fold *fold)
{
    size_t size = fold->copy_end - fold->copy_start;
    fold->counts.copied += size;
    if (size > 0 && !fold->error)
        fold->error = fold->client.write(fold->client.context, fold->copy_start, size);
    fold->copy_start = fold->copy_end = NULL;
}

/* ---- Taking a step ---- */

static inline void record_hand_over(struct fold *fold, const struct journal_head *head)
{
    uint8_t row = fold->rows[head->kind];
    if (row == NO_ROW) {
        fold->lost += fold->is_in_gap && fold->lost < UINT32_MAX;
        return;
    }
    fold->call.adapters |= fold->call.site ? 1 << row : 0;
    if (fold_adapters[row]->take)
        fold_adapters[row]->take(fold->states[row], fold, head);
}

/* The calls of a series of polls lie end to end, as in the archive. */
static inline void return_take(struct fold *fold, const struct journal_moment *record)
{
    const struct journal_polls *polls = (const void *)((const char *)record + fold_record_size(&record->head));
    bool is_poll = (const char *)polls < fold->step_end && polls->head.kind == JOURNAL_POLLS;
    /* An enter that was kept before it was known to be a further poll has moved the time too far. */
    if (is_poll && fold->poll_end && polls->head.detail == JOURNAL_POLLS_FURTHER && !fold->is_in_gap)
        fold->now = fold->poll_end;
    fold_advance(fold, is_poll ? fold->now + polls->duration : record->time);
    fold->poll_end = is_poll ? fold->now : 0;
    fold_call_return(fold, record->head.detail == JOURNAL_RETURN_FAILED, is_poll ? polls->count : 1);
}

/* Not every event ends a burst, so one may have several tags. It keeps the last, and the longest of the others. */
static inline void event_pass(struct fold *fold, const struct journal_moment *event)
{
    fold_advance(fold, event->time);
    uint64_t ticks = fold->now - MIN(fold->now, MAX(fold->tag_time, fold->burst_time));
    if (fold->tag_time <= fold->burst_time || ticks > fold->earlier_ticks) {
        fold->earlier_tag = fold->event_tag;
        fold->earlier_ticks = ticks;
    }
    fold->tag_time = fold->now;
    fold->event_tag = event_tag_after(fold->event_tag, &event->head);
}

static inline void step_take(struct fold *fold, const char *at, const struct step *step, bool is_whole)
{
    fold->step_end = step->end;
    for (; at < step->end; at += fold_record_size(record_at(at))) {
        const struct journal_head *head = record_at(at);
        if (fold->call.has_returned && !kind_is_result(head->kind) && head->kind != JOURNAL_FLUSH)
            fold_call_end_results(fold);
        if (head->kind == JOURNAL_ENTER) {
            if (!fold->poll_end || poll_is_further(at, step->end) != YES)
                fold_advance(fold, moment_at(at)->time);
            fold_call_enter(fold, moment_at(at));
            fold->event_tag = event_tag_after(0, head);
        } else if (head->kind == JOURNAL_RETURN) {
            return_take(fold, moment_at(at));
        } else if (head->kind == JOURNAL_FLUSH) {
            fold_flush_add(fold, (const struct journal_flush *)head);
        } else if (head->kind != JOURNAL_POLLS) {
            record_hand_over(fold, head);
            if (fold->kinds[head->kind] & FOLD_TIMED)
                event_pass(fold, moment_at(at));
        }
    }
    if (is_whole)
        fold_call_end_results(fold);
    if (step->is_abandoned)
        fold_calls_abandon(fold);
}

/* Passes the edges of stretches up to that time. A gap within which nothing happens begins only if it has an edge. */
static void time_reach(struct fold *fold, uint64_t time)
{
    fold->now = fold->now ? fold->now : time;
    for (time = MAX(time, fold->now);; fold_advance(fold, fold->until)) {
        if (fold->now >= fold->until)
            fold->is_kept_time = fold->client.keeps(fold->client.context, fold->now, &fold->until);
        if (fold->is_kept_time && fold->is_in_gap)
            fold_gap_end(fold);
        if (time < fold->until || fold->until <= fold->now)
            return;
        if (!fold->is_kept_time && !fold->is_in_gap)
            fold_gap_begin(fold);
    }
}

static bool step_overlaps_stretch(const struct fold *fold, const struct step *step)
{
    bool is_kept = fold->is_kept_time;
    for (uint64_t time = fold->until, until; !is_kept && time <= step->end_time; time = MAX(until, time + 1))
        is_kept = fold->client.keeps(fold->client.context, time, &until);
    return is_kept;
}

/* For a series of polls that was kept before its end was seen. */
static bool step_continues_polls(const struct fold *fold, const struct step *step)
{
    if (!fold->poll_end || fold->is_in_gap || step->first->head.kind != JOURNAL_ENTER)
        return false;
    enum answer is_further = poll_is_further((const char *)step->first, step->end);
    return is_further == YES || (is_further == UNKNOWN && step->must_be_kept);
}

/* For a call that was kept before its end was seen. One that holds too much is given up, and that is said. */
static bool step_continues_call(struct fold *fold, const char *start, const struct step *step)
{
    uint8_t kind = step->first->head.kind;
    if (kind == JOURNAL_ENTER && !fold_site_is_nested(step->first->site)) {
        fold_calls_abandon(fold);
        return false;
    }
    fold->call.kept_bytes += step->end - start;
    return kind == JOURNAL_RETURN || fold->call.kept_bytes < NESTED_BYTES_MAX;
}

/* Begins or ends gaps until the output is as the step needs it. */
static void step_decide(struct fold *fold, const char *start, const struct step *step)
{
    if (step->first && step->first->head.kind != JOURNAL_FLUSH)
        fold_call_end_results(fold);
    bool goes_on =
        !step->first || (fold->call.site ? step_continues_call(fold, start, step) : step_continues_polls(fold, step));
    uint8_t row = fold->rows[fold->cut_at.kind];
    goes_on = goes_on || (row != NO_ROW && fold_adapters[row]->joins_next &&
                          fold_adapters[row]->joins_next(&fold->cut_at, &step->first->head));
    fold->cut_at = (struct journal_head){0};
    if (!goes_on)
        time_reach(fold, step->first->time);
    bool is_kept = goes_on || step->must_be_kept || step_overlaps_stretch(fold, step);
    if (!is_kept && !fold->is_in_gap)
        fold_gap_begin(fold);
    if (is_kept && fold->is_in_gap) {
        fold_advance(fold, step->first ? step->first->time : 0);
        fold_gap_end(fold);
    }
    if (is_kept) {
        fold->copy_start = fold->copy_start ? fold->copy_start : start;
        fold->copy_end = step->end;
    }
}

/* Returns the end of the input's gap, or of the whole records. */
static const char *gap_take(struct fold *fold, const char *at, const char *end)
{
    do {
        const struct journal_head *head = record_at(at);
        if (head->kind == JOURNAL_GAP_BEGIN) {
            time_reach(fold, moment_at(at)->time);
            if (!fold->is_in_gap && !fold->is_kept_time)
                fold_gap_begin(fold);
            fold_advance(fold, moment_at(at)->time);
            if (!fold->is_in_gap)
                fold_gap_begin(fold);
        }
        fold->step_end = at += fold_record_size(head);
        if (head->kind >= JOURNAL_GAP_BEGIN && head->kind <= JOURNAL_GAP_SUM)
            fold_gap_merge(fold, head);
        else
            record_hand_over(fold, head);
    } while (fold->phase >= FOLD_MERGING && record_is_whole(at, end));
    return at;
}

/* ---- The usual call ---- */

/* The first record after these that is not a plain argument or result, or NULL. */
static inline const struct journal_head *followers_skip(const struct fold *fold, const char *at, const char *limit)
{
    for (; record_is_whole(at, limit); at += fold_record_size(record_at(at)))
        if (fold->kinds[record_at(at)->kind] != FOLD_AFTER || fold->rows[record_at(at)->kind] == NO_ROW)
            return record_at(at);
    return NULL;
}

static inline void followers_take(struct fold *fold, const char *at, const char *end)
{
    for (; at < end; at += fold_record_size(record_at(at))) {
        uint8_t row = fold->rows[record_at(at)->kind];
        fold->call.adapters |= 1 << row;
        if (fold_adapters[row]->take)
            fold_adapters[row]->take(fold->states[row], fold, record_at(at));
    }
}

/*
 * Does what step_find, step_decide and step_take would, in half the time, for as long as one call follows another
 * with nothing else, far from any edge, and in a gap also in the order of the last time. Returns where that ends.
 */
static const char *usual_calls_take(struct fold *fold, const char *at, const char *limit)
{
    const bool sums = fold->is_in_gap;
    if (sums == fold->is_kept_time || fold->call.site || fold->poll_end || fold->reports_stays ||
        !event_tag_is_of_call(fold->event_tag) ||
        (sums && (fold->previous == JOURNAL_PATH_NONE || fold->previous == JOURNAL_PATH_EDGE ||
                  fold_path(fold, fold->previous)->parent != fold_here(fold))))
        return at;
    const char *start = at;
    for (const char *end; record_at(at)->kind == JOURNAL_ENTER; at = end) {
        const struct journal_moment *enter = moment_at(at);
        const char *arguments = at + sizeof *enter;
        const struct journal_moment *leave = (const void *)followers_skip(fold, arguments, limit);
        if (!leave || leave->head.kind != JOURNAL_RETURN || leave->time >= fold->until)
            break;
        end = (const char *)followers_skip(fold, (const char *)(leave + 1), limit);
        if (!end || record_at(end)->kind != JOURNAL_ENTER)
            break;
        uint32_t path = 0;
        uint64_t time = MAX(fold->now, enter->time);
        if (sums) {
            const struct fold_path *previous = fold_path(fold, fold->previous);
            if (previous->next_site != enter->site)
                break;
            path = previous->next_call;
            path_add(fold, previous->next_burst, time - fold->burst_time, 0);
            fold->previous = path;
        }
        fold->now = time;
        fold->step_end = end;
        fold->event_tag = enter->site << EVENT_TAG_SITE_SHIFT;
        fold->call = (struct fold_call){.site = enter->site, .path = path, .visits = 1};
        followers_take(fold, arguments, (const char *)leave);
        fold->burst_time = fold->now = MAX(time, leave->time);
        fold->call.ticks = fold->now - time;
        fold->call.has_returned = true;
        fold->call.has_failed = leave->head.detail == JOURNAL_RETURN_FAILED;
        followers_take(fold, (const char *)(leave + 1), end);
        fold_call_end(fold);
    }
    if (!sums && at != start) {
        fold->copy_start = fold->copy_start ? fold->copy_start : start;
        fold->copy_end = at;
    }
    return at;
}

/* Takes the whole steps that end by `limit`, and returns their end. */
static const char *steps_take(struct fold *fold, const char *at, const char *limit, const char *end)
{
    fold->input_end = end;
    for (struct step step; record_is_whole(at, limit) && !fold->error;) {
        if (fold->phase >= FOLD_MERGING || record_at(at)->kind == JOURNAL_GAP_BEGIN) {
            at = gap_take(fold, at, limit);
            continue;
        }
        at = usual_calls_take(fold, at, limit);
        if (!step_find(fold, at, end, &step) || step.end > limit)
            break;
        if (!fold->is_in_gap || fold->is_kept_time || step.end_time >= fold->until || step.must_be_kept)
            step_decide(fold, at, &step);
        step_take(fold, at, &step, true);
        at = step.end;
    }
    fold_write_copies(fold);
    return at;
}

static void records_hold(struct fold *fold, const char *records, size_t size)
{
    void *room = size > 0 ? fold_grow(fold, &fold->held, size) : NULL;
    if (room)
        memcpy(room, records, size);
}

int fold_feed(struct fold *fold, const void *records, size_t size)
{
    struct fold_array *held = &fold->held;
    const char *at = records, *end = at + size;
    fold->until = 0;
    bool is_first = fold->counts.copied + fold->now + held->size == 0;
    fold->is_of_samples |= is_first && size > 0 && kind_is_of_samples(record_at(at)->kind);
    if (fold->is_of_samples) {
        samples_fold(fold, at, end);
        return fold->error;
    }
    /* Only so much is copied as it takes to complete the steps that were held back. */
    while (held->size > 0 && at < end && !fold->error) {
        size_t old = held->size, more = MIN(MAX(old, STEP_BYTES), (size_t)(end - at));
        records_hold(fold, at, more);
        const char *held_end = held->bytes + held->size;
        size_t taken = steps_take(fold, held->bytes, held_end, held_end) - held->bytes;
        held->size = taken >= old ? 0 : held->size - taken;
        memmove(held->bytes, held->bytes + taken, held->size);
        at += taken >= old ? taken - old : more;
    }
    at = steps_take(fold, at, end, end);
    records_hold(fold, at, end - at);
    return fold->error;
}

int fold_flush(struct fold *fold, const void *next, size_t size)
{
    if (fold->is_of_samples)
        samples_end_gap(fold);
    size_t old = fold->held.size;
    records_hold(fold, next, old > 0 ? MIN(size, STEP_BYTES) : 0);
    if (old > 0 && !fold->error) {
        const char *limit = fold->held.bytes + old;
        const char *at = steps_take(fold, fold->held.bytes, limit, fold->held.bytes + fold->held.size);
        const char *whole = at;
        while (record_is_whole(whole, limit))
            whole += fold_record_size(record_at(whole));
        if (whole < limit && !fold->error)
            fold->error = EINVAL;
        struct step step;
        if (at < limit && !fold->error) {
            step_find(fold, at, limit, &step);
            step_decide(fold, at, &step);
            step_take(fold, at, &step, false);
            fold->cut_at = step.last ? *step.last : (struct journal_head){0};
            fold_write_copies(fold);
        }
    }
    fold->held.size = 0;
    if (fold->phase >= FOLD_MERGING && !fold->error)
        fold->error = EINVAL;
    if (fold->is_in_gap)
        fold_gap_end(fold);
    return fold->error;
}
