#include "analyzer/clocks/logical_clock.h"

/* A shift builds up and fades by one part in this many, which is how much it distorts an interval. */
enum { GENTLENESS = 128 };

struct sweep {
    struct constraints *constraints;
    size_t *cursors;        /* By process: its first party without a shift. */
    uint32_t *next_blocked; /* By process. */
    ARRAY(uint32_t) ready;
};

static patan_time faded(patan_time shift, patan_time distance)
{
    return MAX(0, shift - distance / GENTLENESS);
}

static void meeting_release(struct sweep *sweep, struct meeting *meeting)
{
    for (uint32_t rank = meeting->first_blocked; rank != NONE; rank = sweep->next_blocked[rank])
        *array_push(&sweep->ready) = rank;
    meeting->first_blocked = NONE;
    meeting->missing_causes = 0;
}

static void meeting_take_cause(struct sweep *sweep, struct meeting *meeting, patan_time time)
{
    for (; meeting->missing_causes; time = meeting++->latest_cause) {
        meeting->latest_cause = MAX(meeting->latest_cause, time);
        if (--meeting->missing_causes)
            return;
        meeting_release(sweep, meeting);
        if (!meeting->feeds_next)
            return;
    }
}

static void process_advance(struct sweep *sweep, uint32_t rank)
{
    party_array *parties = &sweep->constraints->parties[rank];
    for (size_t *i = &sweep->cursors[rank]; *i < parties->count; ++*i) {
        struct party *party = &parties->items[*i];
        struct meeting *meeting = &sweep->constraints->meetings.items[party->meeting];
        party->shift = *i ? faded(party[-1].shift, party->time - party[-1].time) : 0;
        if (!party->is_effect) {
            meeting_take_cause(sweep, meeting, party->time + party->shift);
            meeting_tell_replicas(sweep->constraints,
                                  (struct news){party->time + party->shift, party->meeting, NEWS_OF_CAUSE});
        } else if (meeting->missing_causes) {
            sweep->next_blocked[rank] = meeting->first_blocked;
            meeting->first_blocked = rank;
            return;
        } else if (meeting->latest_cause > party->time + party->shift) {
            party->shift = meeting->latest_cause - party->time;
        }
    }
}

/* Goes on until no worker can. */
static void sweep_advance(struct sweep *sweep)
{
    struct constraints *constraints = sweep->constraints;
    for (;;) {
        while (sweep->ready.count)
            process_advance(sweep, sweep->ready.items[--sweep->ready.count]);
        if (!post_deliver(&constraints->post))
            return;
        post_each (const struct news, news, worker, &constraints->post) {
            if (news->kind == NEWS_OF_RELEASE)
                meeting_release(sweep, &constraints->meetings.items[news->meeting]);
            else
                meeting_take_cause(sweep, &constraints->meetings.items[news->meeting], news->time);
        }
    }
}

/* Everyone is blocked, which only wrongly paired messages can bring about. The lowest rank goes on regardless. */
static void sweep_break_cycle(struct sweep *sweep, uint32_t rank)
{
    struct constraints *constraints = sweep->constraints;
    uint32_t meeting = constraints->parties[rank].items[sweep->cursors[rank]].meeting;
    meeting_release(sweep, &constraints->meetings.items[meeting]);
    meeting_tell_replicas(constraints, (struct news){0, meeting, NEWS_OF_RELEASE});
}

static void shift_forwards(struct constraints *constraints)
{
    struct span own = constraints->processes;
    g_autofree size_t *cursors = g_new0(size_t, own.end);
    g_autofree uint32_t *next_blocked = g_new(uint32_t, own.end);
    struct sweep sweep = {constraints, cursors, next_blocked, {0}};
    meetings_measure(constraints);
    array_each (meeting, &constraints->meetings) {
        meeting->latest_cause = INT64_MIN;
        /* The first meeting of a scan may have no cause at all, and the later ones must not wait for it. */
        if (meeting->feeds_next && !meeting->missing_causes)
            meeting[1].missing_causes--;
    }
    span_each (rank, own)
        *array_push(&sweep.ready) = rank;
    for (uint32_t rank = own.first;;) {
        sweep_advance(&sweep);
        while (rank < own.end && cursors[rank] == constraints->parties[rank].count)
            rank++;
        uint32_t lowest = network_min(constraints->post.network, rank < own.end ? rank : NONE);
        if (lowest == NONE)
            break;
        if (lowest == rank && rank < own.end)
            sweep_break_cycle(&sweep, rank);
    }
    array_free(&sweep.ready);
}

/*
 * A cause may move only up to its earliest effect, which itself moves only forwards. The parties of one moment, such as
 * the sends of an MPI_Startall, move together.
 */
static void spread_backwards(const struct constraints *constraints, party_array *parties)
{
    struct party *all = parties->items;
    for (size_t end = parties->count, first = end; end; end = first) {
        patan_time wanted = end < parties->count ? faded(all[end].shift, all[end].time - all[end - 1].time) : 0;
        for (; first && moment_equal(all[first - 1].moment, all[end - 1].moment); first--) {
            patan_time limit = constraints->meetings.items[all[first - 1].meeting].earliest_effect;
            if (!all[first - 1].is_effect && limit != INT64_MAX)
                wanted = MIN(wanted, limit - all[first - 1].time);
        }
        for (size_t i = first; i < end; i++)
            all[i].shift = MAX(all[i].shift, wanted);
    }
}

void logical_clock_run(struct constraints *constraints)
{
    shift_forwards(constraints);
    meetings_measure(constraints);
    span_each (rank, constraints->processes)
        spread_backwards(constraints, &constraints->parties[rank]);
}

patan_time logical_clock_shift(const party_array *parties, size_t next, patan_time time)
{
    if (!parties->count)
        return 0;
    if (next == parties->count)
        return array_last(parties)->shift;
    const struct party *after = &parties->items[next], *before = after - (next > 0);
    if (next == 0)
        return faded(after->shift, after->time - time);
    if (after->time == before->time)
        return before->shift;
    return before->shift + (patan_time)((__int128)(after->shift - before->shift) * (time - before->time) /
                                        (after->time - before->time));
}
