#include "recorder/inject/core/polls.h"

/* A run is short, so that its time stays near where it was spent. */
enum { RUN_MS = 10 };

/* Committed as one, so that no journal ends in a poll that looks as if it had succeeded. */
struct poll_ending {
    struct journal_moment moment;
    struct journal_polls polls;
};

/* The calls of a run lie end to end in their counts too, so those behind the one that grows move up. */
static void poll_fold_counts(struct journal *journal, const struct poll *poll, unsigned position)
{
    struct poll_run *run = &journal->polls;
    const struct journal_reading *at_enter = (const struct journal_reading *)poll->start;
    uint64_t values[COUNTERS_MAX];
    journal->read_counters(values);
    for (unsigned reading = 2 * run->site_count - 1; reading > 2 * position; reading--)
        for (uint32_t i = 0; i < journal->counter_count; i++)
            run->readings[reading]->values[i] += values[i] - at_enter->values[i];
}

static bool poll_fold(struct journal *journal, const struct poll *poll, uint64_t time)
{
    struct poll_run *run = &journal->polls;
    for (unsigned i = 0; i < run->site_count; i++) {
        if (run->sites[i] != poll->site || run->objects[i] != poll->object)
            continue;
        /* In this order, a death at any moment counts nothing twice, and leaves the sum within the span. */
        journal_retract(journal, journal->length - poll->start_length);
        run->records[0]->end_time = time;
        atomic_signal_fence(memory_order_seq_cst);
        run->records[i]->duration += time - poll->time;
        run->records[i]->count++;
        /* The computation between the polls will lie after the last of them. */
        journal->event_tag = run->sites[run->site_count - 1] << EVENT_TAG_SITE_SHIFT;
        if (poll->amount)
            *run->amounts[i] += *poll->amount;
        if (journal->counter_count > 0)
            poll_fold_counts(journal, poll, i);
        return true;
    }
    return false;
}

void poll_return_fruitless(struct journal *journal, const struct poll *poll)
{
    uint64_t now = journal_now_returning(journal), time = now > poll->time ? now : poll->time;
    struct poll_run *run = &journal->polls;
    bool joins = poll->follows_run && !poll->amount == !run->amounts[0] &&
                 poll->time - run->start_time < (uint64_t)RUN_MS * journal->ticks_per_ms;
    if (joins && poll_is_whole(journal, poll) && poll_fold(journal, poll, time))
        return;

    struct journal_reading *at_return =
        journal_reserve(journal, journal_reading_size(journal) + sizeof(struct poll_ending));
    bool whole = poll_is_whole(journal, poll);
    journal_count(journal);
    struct poll_ending *ending = (struct poll_ending *)journal->cursor;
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

    run->readings[2 * (size_t)run->site_count] = (struct journal_reading *)poll->start;
    run->readings[2 * run->site_count + 1] = at_return;
    run->sites[run->site_count] = poll->site;
    run->objects[run->site_count] = poll->object;
    run->amounts[run->site_count] = poll->amount;
    run->records[run->site_count++] = &ending->polls;
    run->end_cursor = whole ? journal->cursor : NULL;
    run->end_length = journal->length;
}
