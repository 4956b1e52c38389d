/* Choosing the clock of the events, and tying it to the system's clocks. */
#pragma once

#include "recorder/format/journal.h"

/* The unit of every time that this process journals. */
extern enum journal_clock process_clock;
extern uint32_t process_ticks_per_ms;

enum journal_clock clock_choose(void);
struct journal_anchor anchor_take(enum journal_clock clock);

/* An anchor is good to some 50 ns, so a few system calls between the two are enough. */
static inline uint32_t anchors_ticks_per_ms(struct journal_anchor first, struct journal_anchor last)
{
    return (uint32_t)(1e6 * (double)(last.time - first.time) / (double)(last.monotonic_ns - first.monotonic_ns));
}
