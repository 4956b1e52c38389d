/*
 * Estimates what to add to a clock's times, as an offset and a drift. An effect cannot come before its cause, so each
 * effect on the clock gives a lower bound for the shift at its time, and each cause an upper one.
 */
#pragma once

#include <math.h>
#include <stddef.h>

/* Twice the fastest rate at which NTP slews a clock, and ten times what a poor quartz does. */
#define LARGEST_DRIFT 1e-3

enum { DRIFT_BISECTIONS = 40 };

struct clock_bound {
    double time, shift;
};

struct clock_bounds {
    const struct clock_bound *lower, *upper;
    size_t lower_count, upper_count;
};

/* The offsets at time 0 that go with a drift, and the times of the bounds that set them. Empty if low is above high. */
struct clock_range {
    double drift;
    struct clock_bound low, high;
};

/* Where a line of that drift touches the bounds: from above for sign 1, from below for sign -1. */
static inline struct clock_bound tightest_bound(const struct clock_bound *bounds, size_t count, double drift,
                                                double sign)
{
    struct clock_bound tightest = {0, -sign * INFINITY};
    for (size_t i = 0; i < count; i++)
        if (sign * (bounds[i].shift - drift * bounds[i].time) > sign * tightest.shift)
            tightest = (struct clock_bound){bounds[i].time, bounds[i].shift - drift * bounds[i].time};
    return tightest;
}

static inline struct clock_range clock_range_at(const struct clock_bounds *bounds, double drift)
{
    return (struct clock_range){drift, tightest_bound(bounds->lower, bounds->lower_count, drift, 1),
                                tightest_bound(bounds->upper, bounds->upper_count, drift, -1)};
}

static inline double clock_range_width(struct clock_range range)
{
    return range.high.shift - range.low.shift;
}

/* No drift if an offset alone will do, and otherwise the one with the widest range. The caller picks the offset. */
static inline struct clock_range clock_fit(const struct clock_bounds *bounds)
{
    struct clock_range range = clock_range_at(bounds, 0);
    if (clock_range_width(range) >= 0)
        return range;
    /* The width is concave in the drift, and the difference of the two times is its slope. */
    double least = -LARGEST_DRIFT, most = LARGEST_DRIFT;
    for (int i = 0; i < DRIFT_BISECTIONS; i++) {
        range = clock_range_at(bounds, (least + most) / 2);
        *(range.low.time > range.high.time ? &least : &most) = range.drift;
    }
    return range;
}
