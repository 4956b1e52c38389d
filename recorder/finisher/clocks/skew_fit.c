#include "recorder/finisher/clocks/skew_fit.h"

#include <glib.h>
#include <stdlib.h>

/* Twice the fastest rate at which NTP slews a clock. */
#define DRIFT_MAX 1e-3
enum { SEARCH_STEPS = 64, MARGIN_MAX_NS = 10000 };

/* The offsets that break no operation. If low > high there are none. */
struct range {
    int64_t low;
    int64_t high;
};

static struct range offsets_allowed(const struct meeting_pair *pairs, size_t count, double drift)
{
    struct skew skew = {.anchor = pairs->own.first_leave, .drift = drift};
    struct range range = {INT64_MIN, INT64_MAX};
    for (const struct meeting_pair *pair = pairs; pair < pairs + count; pair++) {
        int64_t enter = pair->own.last_enter, leave = pair->own.first_leave;
        range.low = MAX(range.low, pair->reference.last_enter - leave - skew_at(&skew, leave));
        range.high = MIN(range.high, pair->reference.first_leave - enter - skew_at(&skew, enter));
    }
    return range;
}

static int64_t slack_at(const struct meeting_pair *pairs, size_t count, double drift)
{
    struct range range = offsets_allowed(pairs, count, drift);
    return range.high - range.low;
}

/* The slack is concave in the drift. Its top may be flat, so the least drift that gets half of it is taken. */
static double drift_fit(const struct meeting_pair *pairs, size_t count)
{
    double left = -DRIFT_MAX, right = DRIFT_MAX;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (right - left) / 3;
        if (slack_at(pairs, count, left + third) < slack_at(pairs, count, right - third))
            left += third;
        else
            right -= third;
    }
    int64_t best = slack_at(pairs, count, left), wanted = MIN(best, best / 2);
    double short_of = 0, enough = left;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (short_of + enough) / 2;
        *(slack_at(pairs, count, middle) >= wanted ? &enough : &short_of) = middle;
    }
    return enough;
}

static int offset_compare(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Ranks leave at much the same moment. The middle of the range would be off by half the wait of an early host. */
static int64_t offset_of_leaves(const struct meeting_pair *pairs, size_t count, const struct skew *drift_alone)
{
    g_autofree int64_t *offsets = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++) {
        int64_t leave = pairs[i].own.first_leave;
        offsets[i] = pairs[i].reference.first_leave - leave - skew_at(drift_alone, leave);
    }
    qsort(offsets, count, sizeof *offsets, offset_compare);
    return offsets[count / 2];
}

struct skew skew_fit(const struct meeting_pair *pairs, size_t count)
{
    if (count == 0)
        return (struct skew){0};
    struct range range = offsets_allowed(pairs, count, 0);
    if (range.low <= 0 && range.high >= 0)
        return (struct skew){0};

    struct skew skew = {.anchor = pairs->own.first_leave};
    if (range.low > range.high) {
        skew.drift = drift_fit(pairs, count);
        range = offsets_allowed(pairs, count, skew.drift);
    }
    /* The margin is for the operations that were not looked at. It is bounded, as the range may be one long wait. */
    int64_t margin = MIN((range.high - range.low) / 2, MARGIN_MAX_NS);
    int64_t offset = margin < 0 ? range.low + margin : offset_of_leaves(pairs, count, &skew);
    skew.offset = margin < 0 ? offset : CLAMP(offset, range.low + margin, range.high - margin);
    return skew;
}
