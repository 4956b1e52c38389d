#include "analyzer/correct/logical_clock.h"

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
        } else if (meeting->missing_causes) {
            sweep->next_blocked[rank] = meeting->first_blocked;
            meeting->first_blocked = rank;
            return;
        } else if (meeting->latest_cause > party->time + party->shift) {
            party->shift = meeting->latest_cause - party->time;
        }
    }
}

static void shift_forwards(struct constraints *constraints)
{
    g_autofree size_t *cursors = g_new0(size_t, constraints->process_count);
    g_autofree uint32_t *next_blocked = g_new(uint32_t, constraints->process_count);
    struct sweep sweep = {constraints, cursors, next_blocked, {0}};
    meetings_reset(constraints);
    /* The first meeting of a scan may have no cause at all, and the later ones must not wait for it. */
    array_each (meeting, &constraints->meetings)
        if (meeting->feeds_next && !meeting->missing_causes)
            meeting[1].missing_causes--;
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
        *array_push(&sweep.ready) = rank;

    for (uint32_t rank = 0; rank < constraints->process_count;) {
        const party_array *parties = &constraints->parties[rank];
        if (sweep.ready.count)
            process_advance(&sweep, sweep.ready.items[--sweep.ready.count]);
        else if (cursors[rank] == parties->count)
            rank++;
        else /* Everyone is blocked, which only wrongly paired messages can bring about. */
            meeting_release(&sweep, &constraints->meetings.items[parties->items[cursors[rank]].meeting]);
    }
    array_free(&sweep.ready);
}

/* A cause may move only up to its earliest effect, which itself moves only forwards. */
static void spread_backwards(const struct constraints *constraints, party_array *parties)
{
    for (size_t i = parties->count; i-- > 1;) {
        struct party *party = &parties->items[i - 1];
        patan_time wanted = faded(party[1].shift, party[1].time - party->time);
        patan_time limit = constraints->meetings.items[party->meeting].earliest_effect;
        if (!party->is_effect && limit != INT64_MAX)
            wanted = MIN(wanted, limit - party->time);
        party->shift = MAX(party->shift, wanted);
    }
}

void logical_clock_run(struct constraints *constraints)
{
    shift_forwards(constraints);
    constraints_count_violations(constraints);
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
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
