/*
 * A run that was recorded under a budget has gaps, of which only sums are known. The common stretches are the times at
 * which no location is in one. In *widened* time the gaps have no length, and each stretch covers half of those beside
 * it. Whatever follows cause and effect in widened time therefore gives an estimate for the whole run.
 */
#pragma once

#include "analyzer/model/during.h"

/* Once the facts are shared. Unless `needs_all_calls`, a gap that holds nothing but computation hides nothing. */
void stretches_find(struct trace *trace, bool needs_all_calls, const struct network *network);

static inline bool trace_is_estimated(const struct trace *trace)
{
    return trace->stretches.count > 0;
}

/* The first that does not end before the time, or else the last. */
static inline uint32_t stretches_search(const struct trace *trace, patan_time time)
{
    return count_leading(i, trace->stretches.count - 1, trace->stretches.items[i].kept.until < time);
}

static inline bool stretches_hold(const struct trace *trace, patan_time time)
{
    return trace->stretches.items[stretches_search(trace, time)].kept.from <= time;
}

static inline double stretch_factor(const struct common_stretch *stretch)
{
    patan_time length = stretch->kept.until - stretch->kept.from;
    return length ? (double)(stretch->widened.until - stretch->widened.from) / (double)length : 1;
}

/* It keeps the order of times, and changes none in a run without gaps. */
patan_time time_widen(const struct trace *trace, patan_time time);

/* Of the time before a moment, as far as it counts. */
static inline patan_time length_widen(const struct trace *trace, patan_time length, patan_time until)
{
    struct stretch when = {until - length, until};
    if (trace_is_estimated(trace))
        when = (struct stretch){time_widen(trace, when.from), time_widen(trace, when.until)};
    return during_length(trace, when);
}

/* For a stretch of widened time within one common stretch. */
struct stretch stretch_narrow(const struct common_stretch *common, struct stretch widened);

/* Shares all but the times with the trace, which must not change meanwhile. Without gaps it is the trace itself. */
const struct trace *trace_widen(const struct trace *trace);
/* The same for a trace in which the time that does not count has no length. */
const struct trace *trace_clamp(const struct trace *trace);
/* For both of these. */
void widened_trace_free(const struct trace *widened, const struct trace *trace);
