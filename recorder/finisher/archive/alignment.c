#include "recorder/finisher/archive/alignment.h"

/* No event of the rank is outside these. They differ, as OTF2 demands of the times of two offsets. */
static int64_t rank_start(const struct rank *rank)
{
    return rank->process->clock.first_ns;
}

static int64_t rank_end(const struct rank *rank)
{
    return MAX((int64_t)rank->end_time, rank_start(rank) + 1);
}

struct alignment alignment_find(const struct world *world, const struct rank *ranks,
                                const struct sync_points *sync_points)
{
    struct skew *skews = sync_points ? sync_points_fit(sync_points) : g_new0(struct skew, world->host_count);
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (const struct rank *rank = ranks; rank < ranks + world->size; rank++) {
        if (!rank->process)
            continue;
        const struct skew *skew = &skews[rank->process->host];
        start = MIN(start, rank_start(rank) + skew_at(skew, rank_start(rank)));
        end = MAX(end, rank_end(rank) + skew_at(skew, rank_end(rank)));
    }
    /* Times are unsigned, so if a host turns out to have started before time 0, all hosts move. */
    int64_t shift = MAX(-start, 0);
    for (uint32_t host = 0; host < world->host_count; host++)
        skews[host].offset += shift;
    return (struct alignment){skews, start + shift, end + shift, world->origin_ns + start};
}

/* Readers interpolate between offsets, and ignore a single one. */
void alignment_write(const struct alignment *alignment, const struct rank *rank, OTF2_DefWriter *writer)
{
    const struct skew *skew = rank->process ? &alignment->skews[rank->process->host] : NULL;
    if (!skew || (skew->offset == 0 && skew->drift == 0))
        return;
    OTF2_DefWriter_WriteClockOffset(writer, rank_start(rank), skew_at(skew, rank_start(rank)), 0);
    OTF2_DefWriter_WriteClockOffset(writer, rank_end(rank), skew_at(skew, rank_end(rank)), 0);
}
