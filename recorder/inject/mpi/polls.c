#include "recorder/inject/mpi/polls.h"

/* A run lasts 10 ms, so that its time stays near where it was spent. The TSC is taken to tick at 2.5 GHz. */
static const uint64_t run_durations[] = {[JOURNAL_CLOCK_MONOTONIC] = 10000000, [JOURNAL_CLOCK_TSC] = 25000000};

/* Committed as one, so that no journal ends in a poll that looks as if it had succeeded. */
struct poll_ending {
    struct journal_moment moment;
    struct journal_polls polls;
};

static bool poll_fold(struct journal *journal, const struct poll *poll, uint64_t time)
{
    struct poll_run *run = &journal->polls;
    for (unsigned i = 0; i < run->site_count; i++) {
        if (run->sites[i] != poll->site)
            continue;
        /* In this order, a death at any moment counts nothing twice, and leaves the sum within the span. */
        journal_retract(journal, journal->length - poll->start_length);
        run->records[0]->end_time = time;
        atomic_signal_fence(memory_order_seq_cst);
        run->records[i]->duration += time - poll->time;
        run->records[i]->count++;
        return true;
    }
    return false;
}

/* False if the window has moved since the poll's enter, or if a callback has made calls within it. */
static bool poll_is_whole(const struct journal *journal, const struct poll *poll)
{
    return journal->length == poll->call_length &&
           (uintptr_t)journal->cursor - (uintptr_t)poll->start == journal->length - poll->start_length;
}

void poll_return_fruitless(struct journal *journal, const struct poll *poll)
{
    uint64_t now = clock_read(journal->clock), time = now > poll->time ? now : poll->time;
    struct poll_run *run = &journal->polls;
    bool joins = poll->follows_run && poll->time - run->start_time < run_durations[journal->clock];
    if (joins && poll_is_whole(journal, poll) && poll_fold(journal, poll, time))
        return;

    struct poll_ending *ending = journal_reserve(journal, sizeof *ending);
    bool whole = poll_is_whole(journal, poll);
    joins = joins && whole && run->site_count < JOURNAL_POLL_SITES_MAX;
    ending->moment = (struct journal_moment){journal_head_make(JOURNAL_RETURN, 0, sizeof ending->moment), .time = time};
    ending->polls = (struct journal_polls){
        journal_head_make(JOURNAL_POLLS, joins ? JOURNAL_POLLS_FURTHER : JOURNAL_POLLS_FIRST, sizeof ending->polls),
        .count = 1, .duration = time - poll->time, .end_time = time};
    if (joins) {
        run->records[0]->end_time = time;
    } else {
        run->site_count = 0;
        run->start_time = poll->time;
    }
    journal_commit(journal, sizeof *ending);

    run->sites[run->site_count] = poll->site;
    run->records[run->site_count++] = &ending->polls;
    run->end_cursor = whole ? journal->cursor : NULL;
    run->end_length = journal->length;
}
