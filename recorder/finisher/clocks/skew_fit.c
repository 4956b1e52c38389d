#include "recorder/finisher/clocks/skew_fit.h"

#include "common/clock_fit.h"

#include <glib.h>
#include <stdlib.h>

enum { MARGIN_MAX_NS = 10000 };

/* With few operations many drifts fit about equally well, so the least that has half the widest range is taken. */
static struct clock_range drift_lessen(const struct clock_bounds *bounds, struct clock_range range)
{
    double wanted = MIN(clock_range_width(range), clock_range_width(range) / 2), short_of = 0;
    for (int step = 0; range.drift != 0 && step < DRIFT_BISECTIONS; step++) {
        struct clock_range middle = clock_range_at(bounds, (short_of + range.drift) / 2);
        if (clock_range_width(middle) >= wanted)
            range = middle;
        else
            short_of = middle.drift;
    }
    return range;
}

static int offset_compare(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Ranks leave at much the same moment. The middle of the range would be off by half the wait of an early host. */
static int64_t offset_of_leaves(const struct sync_point_pair *pairs, size_t count, const struct skew *drift_alone)
{
    g_autofree int64_t *offsets = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++) {
        int64_t leave = pairs[i].own.first_leave;
        offsets[i] = pairs[i].reference.first_leave - leave - skew_at(drift_alone, leave);
    }
    qsort(offsets, count, sizeof *offsets, offset_compare);
    return offsets[count / 2];
}

struct skew skew_fit(const struct sync_point_pair *pairs, size_t count)
{
    if (count == 0)
        return (struct skew){0};
    /* Clocks may be years apart. Counted from the first operation, times and shifts are exact as doubles. */
    int64_t anchor = pairs->own.first_leave, base = pairs->reference.first_leave - anchor;
    g_autofree struct clock_bound *lower = g_new(struct clock_bound, count), *upper = g_new(struct clock_bound, count);
    for (size_t i = 0; i < count; i++) {
        int64_t enter = pairs[i].own.last_enter, leave = pairs[i].own.first_leave;
        lower[i] = (struct clock_bound){leave - anchor, pairs[i].reference.last_enter - leave - base};
        upper[i] = (struct clock_bound){enter - anchor, pairs[i].reference.first_leave - enter - base};
    }
    struct clock_bounds bounds = {lower, upper, count, count};
    struct clock_range range = drift_lessen(&bounds, clock_fit(&bounds));
    int64_t low = base + (int64_t)range.low.shift, high = base + (int64_t)range.high.shift;
    if (range.drift == 0 && low <= 0 && high >= 0)
        return (struct skew){0};
    struct skew skew = {.anchor = anchor, .drift = range.drift};
    /* The margin is for the operations that were not looked at. It is bounded, as the range may be one long wait. */
    int64_t margin = MIN((high - low) / 2, MARGIN_MAX_NS);
    int64_t offset = margin < 0 ? low + margin : offset_of_leaves(pairs, count, &skew);
    skew.offset = margin < 0 ? offset : CLAMP(offset, low + margin, high - margin);
    return skew;
}
