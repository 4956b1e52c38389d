#include "analyzer/clocks/logical_clock.h"

/* A shift builds up and fades by one part in this many, which is how much it distorts an interval. */
enum { FADING_RATIO = 128 };

struct sweep {
    struct constraints *constraints;
    size_t *cursors;        /* By process: its first participant without a shift. */
    uint32_t *next_blocked; /* By process. */
    ARRAY(uint32_t) ready;
};

static patan_time faded(patan_time shift, patan_time distance)
{
    return MAX(0, shift - distance / FADING_RATIO);
}

static void sync_point_release(struct sweep *sweep, struct sync_point *sync_point)
{
    for (uint32_t rank = sync_point->first_blocked; rank != NONE; rank = sweep->next_blocked[rank])
        *array_push(&sweep->ready) = rank;
    sync_point->first_blocked = NONE;
    sync_point->missing_causes = 0;
}

static void sync_point_take_cause(struct sweep *sweep, struct sync_point *sync_point, patan_time time)
{
    for (; sync_point->missing_causes; time = sync_point++->latest_cause) {
        sync_point->latest_cause = MAX(sync_point->latest_cause, time);
        if (--sync_point->missing_causes)
            return;
        sync_point_release(sweep, sync_point);
        if (!sync_point->feeds_next)
            return;
    }
}

static void process_advance(struct sweep *sweep, uint32_t rank)
{
    participant_array *participants = &sweep->constraints->participants[rank];
    for (size_t *i = &sweep->cursors[rank]; *i < participants->count; ++*i) {
        struct participant *participant = &participants->items[*i];
        struct sync_point *sync_point = &sweep->constraints->sync_points.items[participant->sync_point];
        participant->shift = *i ? faded(participant[-1].shift, participant->time - participant[-1].time) : 0;
        if (!participant->is_effect) {
            sync_point_take_cause(sweep, sync_point, participant->time + participant->shift);
            sync_point_tell_replicas(sweep->constraints, (struct update){participant->time + participant->shift,
                                                                         participant->sync_point, UPDATE_OF_CAUSE});
        } else if (sync_point->missing_causes) {
            sweep->next_blocked[rank] = sync_point->first_blocked;
            sync_point->first_blocked = rank;
            return;
        } else if (sync_point->latest_cause > participant->time + participant->shift) {
            participant->shift = sync_point->latest_cause - participant->time;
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
        post_each (const struct update, update, worker, &constraints->post) {
            if (update->kind == UPDATE_OF_RELEASE)
                sync_point_release(sweep, &constraints->sync_points.items[update->sync_point]);
            else
                sync_point_take_cause(sweep, &constraints->sync_points.items[update->sync_point], update->time);
        }
    }
}

/* Everyone is blocked, which only wrongly paired messages can bring about. The lowest rank goes on regardless. */
static void sweep_break_cycle(struct sweep *sweep, uint32_t rank)
{
    struct constraints *constraints = sweep->constraints;
    uint32_t sync_point = constraints->participants[rank].items[sweep->cursors[rank]].sync_point;
    sync_point_release(sweep, &constraints->sync_points.items[sync_point]);
    sync_point_tell_replicas(constraints, (struct update){0, sync_point, UPDATE_OF_RELEASE});
}

static void shift_forwards(struct constraints *constraints)
{
    struct span own = constraints->processes;
    g_autofree size_t *cursors = g_new0(size_t, own.end);
    g_autofree uint32_t *next_blocked = g_new(uint32_t, own.end);
    struct sweep sweep = {constraints, cursors, next_blocked, {0}};
    sync_points_measure(constraints);
    array_each (sync_point, &constraints->sync_points) {
        sync_point->latest_cause = INT64_MIN;
        /* The first sync point of a scan may have no cause at all, and the later ones must not wait for it. */
        if (sync_point->feeds_next && !sync_point->missing_causes)
            sync_point[1].missing_causes--;
    }
    span_each (rank, own)
        *array_push(&sweep.ready) = rank;
    for (uint32_t rank = own.first;;) {
        sweep_advance(&sweep);
        while (rank < own.end && cursors[rank] == constraints->participants[rank].count)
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
 * A cause may move only up to its earliest effect, which itself moves only forwards. The participants of one moment,
 * such as the sends of an MPI_Startall, move together.
 */
static void spread_backwards(const struct constraints *constraints, participant_array *participants)
{
    struct participant *all = participants->items;
    for (size_t end = participants->count, first = end; end; end = first) {
        patan_time wanted = end < participants->count ? faded(all[end].shift, all[end].time - all[end - 1].time) : 0;
        for (; first && moment_equal(all[first - 1].moment, all[end - 1].moment); first--) {
            patan_time limit = constraints->sync_points.items[all[first - 1].sync_point].earliest_effect;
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
    sync_points_measure(constraints);
    span_each (rank, constraints->processes)
        spread_backwards(constraints, &constraints->participants[rank]);
}

patan_time logical_clock_shift(const participant_array *participants, size_t next, patan_time time)
{
    if (!participants->count)
        return 0;
    if (next == participants->count)
        return array_last(participants)->shift;
    const struct participant *after = &participants->items[next], *before = after - (next > 0);
    if (next == 0)
        return faded(after->shift, after->time - time);
    if (after->time == before->time)
        return before->shift;
    return before->shift + (patan_time)((__int128)(after->shift - before->shift) * (time - before->time) /
                                        (after->time - before->time));
}
