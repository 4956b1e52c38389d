#include "recorder/inject/core/anchor.h"

#include "recorder/common/process_identity.h"
#include "recorder/inject/core/adapter.h"

#include <string.h>

enum { ANCHOR_ATTEMPTS = 4 };

enum journal_clock process_clock;
uint32_t process_ticks_per_ms;

/* The kernel keeps time by the TSC only while that is steady, and the same on all cores. */
enum journal_clock clock_choose(void)
{
    char source[32];
    system_text_read("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
    return strcmp(source, PROCESSOR_CLOCK_SOURCE) == 0 ? JOURNAL_CLOCK_TSC : JOURNAL_CLOCK_MONOTONIC;
}

/* The quickest of a few attempts is one that was not interrupted. */
struct journal_anchor anchor_take(enum journal_clock clock)
{
    struct journal_anchor anchor = {.head.kind = JOURNAL_ANCHOR};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < ANCHOR_ATTEMPTS; attempt++) {
        uint64_t before = clock_read(clock);
        uint64_t monotonic_ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t realtime_ns = clock_read_ns(CLOCK_REALTIME);
        uint64_t duration = clock_read(clock) - before;
        if (duration < shortest) {
            shortest = duration;
            anchor.time = clock == JOURNAL_CLOCK_TSC ? before + duration / 2 : monotonic_ns;
            anchor.monotonic_ns = monotonic_ns;
            anchor.realtime_ns = realtime_ns;
        }
    }
    return anchor;
}
