/* From a host's ticks to the archive's nanoseconds. */
#pragma once

#include "recorder/format/journal.h"

enum { CLOCK_RATE_SHIFT = 48 };

/* The earliest and the latest of some anchors; NULL while there are none. */
struct anchor_span {
    const struct journal_anchor *first;
    const struct journal_anchor *last;
};

struct clock {
    uint64_t first_tick;
    uint64_t first_ns;
    uint64_t rate; /* nanoseconds per tick, shifted by CLOCK_RATE_SHIFT */
};

void anchor_span_add(struct anchor_span *span, const struct journal_anchor *anchor);

/* The rate is that of the monotonic clock, which never jumps. Time 0 is the real time `origin_ns`. */
struct clock clock_fit(struct anchor_span span, uint64_t origin_ns);

static inline uint64_t clock_convert(const struct clock *clock, uint64_t tick)
{
    uint64_t elapsed = tick > clock->first_tick ? tick - clock->first_tick : 0;
    return clock->first_ns + (uint64_t)((unsigned __int128)elapsed * clock->rate >> CLOCK_RATE_SHIFT);
}
