#include "recorder/finisher/clocks/clock.h"

void anchor_span_add(struct anchor_span *span, const struct journal_anchor *anchor)
{
    if (!span->first || anchor->time < span->first->time)
        span->first = anchor;
    if (!span->last || anchor->time > span->last->time)
        span->last = anchor;
}

struct clock clock_fit(struct anchor_span span, uint64_t origin_ns)
{
    struct clock clock = {span.first->time, span.first->realtime_ns - origin_ns, UINT64_C(1) << CLOCK_RATE_SHIFT};
    uint64_t ticks = span.last->time - span.first->time;
    if (ticks > 0)
        clock.rate =
            ((unsigned __int128)(span.last->monotonic_ns - span.first->monotonic_ns) << CLOCK_RATE_SHIFT) / ticks;
    return clock;
}
