/* Divides the records into steps. A header, because fold.c must inline this for every record. */
#pragma once

#include "recorder/inject/fold/core.h"

enum {
    /* A call that has not returned after so many bytes of nested records is kept, without waiting for its end. */
    NESTED_BYTES_MAX = 256 * 1024,
    NO_ROW = UINT8_MAX,
};

struct step {
    const char *end;
    const struct journal_moment *first; /* of its timed records, or NULL */
    uint64_t end_time;
    const struct journal_head *last; /* timed record, not counting flushes after another */
    bool must_be_kept;
    bool is_abandoned; /* a call that was jumped out of */
};

static inline const struct journal_head *record_at(const char *at)
{
    return (const struct journal_head *)at;
}

static inline const struct journal_moment *moment_at(const char *at)
{
    return (const struct journal_moment *)at;
}

static inline bool record_is_whole(const char *at, const char *end)
{
    return at < end && fold_record_size(record_at(at)) - 1 < (size_t)(end - at);
}

static inline bool kind_is_result(uint8_t kind)
{
    return kind >= JOURNAL_FIRST_RESULT && kind <= JOURNAL_LAST_RESULT;
}

enum answer { NO, YES, UNKNOWN };

/* Whether the call that is entered here is a further one of a series of polls. */
static enum answer poll_is_further(const char *at, const char *end)
{
    for (bool has_returned = false; record_is_whole(at += fold_record_size(record_at(at)), end);) {
        const struct journal_head *head = record_at(at);
        if (has_returned || head->kind == JOURNAL_ENTER)
            return head->kind == JOURNAL_POLLS && head->detail == JOURNAL_POLLS_FURTHER ? YES : NO;
        has_returned = head->kind == JOURNAL_RETURN;
    }
    return UNKNOWN;
}

/* Whether a timed record outside calls still belongs to the step whose last timed record was `last`. */
static inline enum answer step_takes(const struct fold *fold, const struct journal_head *last, bool is_poll,
                                     const char *at, const char *end)
{
    uint8_t kind = record_at(at)->kind;
    if (kind == JOURNAL_ENTER)
        return is_poll ? poll_is_further(at, end) : NO;
    if (kind == JOURNAL_FLUSH && last->kind == JOURNAL_RETURN) {
        const char *next = at + fold_record_size(record_at(at));
        return next >= end ? UNKNOWN : kind_is_result(record_at(next)->kind) ? YES : NO;
    }
    uint8_t row = fold->rows[last->kind];
    bool joins = row != NO_ROW && fold_adapters[row]->joins_next && fold_adapters[row]->joins_next(last, record_at(at));
    return joins && kind != JOURNAL_GAP_BEGIN ? YES : NO;
}

/* False if the records may end before the step does. It then has all of them. */
static inline bool step_find(const struct fold *fold, const char *start, const char *end, struct step *step)
{
    *step = (struct step){.end = start};
    const struct journal_head *last = NULL;
    struct step known = {0}; /* up to the first record that may have come after a jump out of the call */
    uint32_t depth = 0;
    bool is_poll = false;
    for (const char *at = start; record_is_whole(at, end); at += fold_record_size(record_at(at))) {
        const struct journal_head *head = record_at(at);
        uint8_t flags = fold->kinds[head->kind];
        if (flags & FOLD_BEFORE)
            continue;
        /* An earlier fold was flushed between a record and the step that it belongs to. */
        if (head->kind == JOURNAL_GAP_BEGIN && step->end == start && at != start) {
            *step = (struct step){.end = at, .must_be_kept = true};
            return true;
        }
        if (flags & FOLD_TIMED) {
            if (depth == 0 && step->end != start) {
                enum answer takes = last ? step_takes(fold, last, is_poll, at, end) : NO;
                if (takes == NO)
                    return true;
                if (takes == UNKNOWN)
                    break;
            } else if (depth > 0 && head->kind != JOURNAL_RETURN && head->kind != JOURNAL_FLUSH) {
                bool is_nested_call = head->kind == JOURNAL_ENTER && fold_site_is_nested(moment_at(at)->site);
                if (is_nested_call || !known.end)
                    known = *step;
                known.is_abandoned =
                    !is_nested_call && (head->kind == JOURNAL_ENTER || head->kind == JOURNAL_GAP_BEGIN);
                if (known.is_abandoned || at - start > NESTED_BYTES_MAX) {
                    *step = known;
                    step->must_be_kept |= !step->is_abandoned;
                    return true;
                }
                known.end = is_nested_call ? NULL : known.end;
            }
            step->first = last ? step->first : moment_at(at);
            step->end_time = moment_at(at)->time;
            if (head->kind == JOURNAL_ENTER)
                depth++;
            else if (head->kind == JOURNAL_RETURN && depth > 0)
                depth--;
            else if (head->kind == JOURNAL_RETURN)
                step->must_be_kept = true; /* like its enter */
            else if (head->kind == JOURNAL_FLUSH)
                step->end_time = ((const struct journal_flush *)head)->end_time;
            step->last = last = last && head->kind == JOURNAL_FLUSH ? last : head;
        } else if (head->kind == JOURNAL_POLLS && depth == 0) {
            is_poll = true;
        }
        step->must_be_kept |= flags & FOLD_KEPT || !last;
        step->end = at + fold_record_size(head);
    }
    step->end = end;
    step->must_be_kept = true;
    return false;
}
