/*
 * A run of fruitless polls has one call for each site. The calls are laid end to end from the run's start, each as long
 * as its polls took together, so the time between the polls stays the program's own.
 */
#pragma once

#include "recorder/finisher/clocks/clock.h"
#include "recorder/finisher/convert/location.h"
#include "recorder/finisher/journal/records.h"

/* One thread's latest run. */
struct poll_layout {
    uint64_t next_tick;
    uint32_t sites[JOURNAL_POLL_SITES_MAX];
    uint32_t site_count;
    /* The journal may end between a further poll's enter and its arguments. That poll is left out. */
    const struct journal_moment *stray_enter;
};

/* Returns the tick at which the call is entered. */
uint64_t poll_layout_place(struct poll_layout *layout, const struct journal_moment *enter,
                           const struct journal_polls *polls);
/* Whether the journal ends with this call of the run. `stream` stands anywhere before `polls`. */
bool poll_is_last(struct record_stream stream, struct poll_layout *layout, const struct journal_polls *polls);
/* Adds the attributes for the call's leave, which is at `end_tick`. */
void polls_describe(const struct journal_polls *polls, uint64_t end_tick, const struct clock *clock,
                    struct location *location);

/* Whether the enter at which the stream stands is that of a run's second or later call. */
bool poll_continues_run(struct record_stream stream);
