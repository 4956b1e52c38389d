/*
 * Divides a frame's excess among the sampled call paths. The excess itself is exact and stays as it is; the samples
 * only say where within it the cause did more than the waiter.
 */
#include <math.h>

#include "analyzer/blame/work.h"

static struct estimate *estimate_open(struct comparison *comparison, uint32_t callpath)
{
    uint32_t *index = &comparison->estimate_by_callpath[callpath];
    if (*index >= comparison->estimates.count || comparison->estimates.items[*index].callpath != callpath) {
        *index = comparison->estimates.count;
        *array_push(&comparison->estimates) = (struct estimate){.callpath = callpath};
    }
    return &comparison->estimates.items[*index];
}

/* Adds one side's time in a frame. Returns whether any of it was sampled. */
static bool estimates_add(struct comparison *comparison, const struct work *work, uint32_t frame, double sign)
{
    patan_time rest = work->times[frame];
    array_each (index, &work->pools) {
        const struct pool *pool = &work->tree->pools.items[*index];
        double time = (double)work->pool_times[*index];
        if (work->tree->nodes.items[pool->node].callpath != frame || !pool->share_count)
            continue;
        rest -= work->pool_times[*index];
        for (const struct portion *share = work->tree->shares.items + pool->first_share,
                                  *end = share + pool->share_count;
             share < end; share++) {
            struct estimate *estimate = estimate_open(comparison, work->tree->nodes.items[share->node].callpath);
            double part = (double)share->samples / pool->samples;
            estimate->difference += sign * time * part;
            estimate->variance += time * time * part * (1 - part) / pool->samples;
        }
    }
    estimate_open(comparison, frame)->difference += sign * (double)MAX(rest, 0);
    return rest != work->times[frame];
}

/* Chance alone makes half of all call paths longer on the cause's side, so each first loses its standard error. */
static double estimates_weigh(struct comparison *comparison, bool discount_chance)
{
    double sum = 0;
    array_each (estimate, &comparison->estimates) {
        bool counts = estimate->difference > 0 &&
                      (!discount_chance || estimate->difference * estimate->difference > estimate->variance);
        estimate->weight = counts ? estimate->difference - (discount_chance ? sqrt(estimate->variance) : 0) : 0;
        sum += estimate->weight;
    }
    return sum;
}

void comparison_refine(struct comparison *comparison)
{
    for (size_t i = 0, count = comparison->cause.pools.count ? comparison->excesses.count : 0; i < count; i++) {
        struct excess whole = comparison->excesses.items[i];
        comparison->estimates.count = 0;
        if (!estimates_add(comparison, &comparison->cause, whole.callpath, 1))
            continue;
        estimates_add(comparison, &comparison->waiter, whole.callpath, -1);
        double sum = estimates_weigh(comparison, true), so_far = 0;
        sum = sum > 0 ? sum : estimates_weigh(comparison, false);
        patan_time given = 0;
        array_each (estimate, &comparison->estimates) {
            if (estimate->weight <= 0)
                continue;
            so_far += estimate->weight;
            patan_time due = so_far >= sum ? whole.time : (patan_time)((double)whole.time * so_far / sum);
            *array_push(&comparison->excesses) = (struct excess){estimate->callpath, due - given, whole.in_frame};
            given = due;
        }
        comparison->excesses.items[i].time -= given;
    }
}
