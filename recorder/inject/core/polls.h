/*
 * Folds runs of fruitless polls. A poll is journalled like any call, since it may succeed or never return. If it finds
 * nothing, and the open run already has a call from its site, it is taken back and added to that call. Small
 * file accesses are folded in the same way, in runs of their own.
 */
#pragma once

#include "recorder/inject/core/adapter.h"

struct poll {
    uint32_t site;
    uint64_t time;
    bool follows_run;
    char *start;           /* of its records, the first of which is the reading of any counters */
    uint64_t start_length; /* the journal's, before them */
    uint64_t call_length;  /* and after its arguments */
    /* Of a file access: calls fold only if the first is equal, and the second points at what is summed up. */
    uint64_t object;
    uint64_t *amount;
};

/* To be called while the poll's enter is the last record. */
static inline struct poll poll_begin(const struct journal *journal)
{
    const struct journal_moment *enter = (const struct journal_moment *)journal->cursor - 1;
    size_t size = journal_reading_size(journal) + sizeof *enter;
    struct poll poll = {.site = enter->site,
                        .time = enter->time,
                        .start = journal->cursor - size,
                        .start_length = journal->length - size};
    poll.follows_run = poll.start == journal->polls.end_cursor && poll.start_length == journal->polls.end_length;
    return poll;
}

/* False if the buffer has moved since the poll's enter, or if a callback has made calls within it. */
static inline bool poll_is_whole(const struct journal *journal, const struct poll *poll)
{
    return journal->length == poll->call_length &&
           (uintptr_t)journal->cursor - (uintptr_t)poll->start == journal->length - poll->start_length;
}

/* Journals the return of a poll that has found nothing. */
void poll_return_fruitless(struct journal *journal, const struct poll *poll);
