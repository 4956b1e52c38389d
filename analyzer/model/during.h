/*
 * The part of the run that counts, as --during names it. The whole trace is still matched and searched for patterns,
 * and only what is summed is cut. Time is cut at the bounds, an amount goes with the start of its call, and what a gap
 * holds is spread evenly over the gap. So the parts of a run add up to the whole.
 */
#pragma once

#include "analyzer/model/trace.h"

#define ALL_TIME ((struct stretch){INT64_MIN, INT64_MAX})

/*
 * Once the facts are shared; they have to be shared again afterwards. A bound at or beyond an end of the run becomes
 * that of ALL_TIME. Fails if nothing of the run is left.
 */
bool during_set(struct trace *trace, struct stretch wanted, GError **error);

/* Why an option's times hold no event, and what to do. NULL if they do hold some. */
char *stretch_explain_miss(const struct trace *trace, const char *option, struct stretch wanted);

static inline bool during_is_all(const struct trace *trace)
{
    return trace->during.from == INT64_MIN && trace->during.until == INT64_MAX;
}

static inline bool during_holds(const struct trace *trace, patan_time time)
{
    return trace->during.from <= time && time < trace->during.until;
}

/* One that lies outside becomes empty, at the nearer bound. */
static inline struct stretch stretch_clamp(struct stretch stretch, struct stretch bounds)
{
    return (struct stretch){CLAMP(stretch.from, bounds.from, bounds.until),
                            CLAMP(stretch.until, bounds.from, bounds.until)};
}

static inline patan_time during_length(const struct trace *trace, struct stretch stretch)
{
    stretch = stretch_clamp(stretch, trace->during);
    return stretch.until - stretch.from;
}

static inline struct stretch during_extent(const struct trace *trace)
{
    return stretch_clamp(trace_extent(trace), trace->during);
}

/* What lies within the bounds of an amount that came about evenly, or at one moment. */
uint64_t amount_within(uint64_t amount, struct stretch when, struct stretch bounds);

/* What counts of an amount that belongs to the entry at a position. */
uint64_t during_amount(const struct trace *trace, const struct location *location, uint32_t position, uint64_t amount);

/* What counts of the time from the entry at a position to the next. */
static inline patan_time during_stay(const struct trace *trace, const struct location *location, uint32_t position)
{
    const struct entry *entry = &location->timeline.entries.items[position];
    return !during_is_all(trace) && location_gap_at(location, position)
               ? (patan_time)during_amount(trace, location, position, entry[1].time - entry->time)
               : during_length(trace, (struct stretch){entry->time, entry[1].time});
}
