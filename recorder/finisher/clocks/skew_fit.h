/* The difference between two clocks, from operations that nobody leaves before all have entered. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* When the last of some ranks entered such an operation, and when the first of them left it. */
struct sync_point_times {
    int64_t last_enter;
    int64_t first_leave;
};

/* One operation, by the clock to be corrected and by the reference. */
struct sync_point_pair {
    struct sync_point_times own;
    struct sync_point_times reference;
};

/* What is to be added to a clock's time. */
struct skew {
    int64_t anchor; /* the time at which it is `offset` */
    int64_t offset;
    double drift;
};

/* Nothing if the clocks agree with every operation as they are, and no drift if an offset is enough. */
struct skew skew_fit(const struct sync_point_pair *pairs, size_t count);

static inline int64_t skew_at(const struct skew *skew, int64_t time)
{
    return skew->offset + (int64_t)(skew->drift * (double)(time - skew->anchor));
}
