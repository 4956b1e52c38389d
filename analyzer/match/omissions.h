/* How matching goes on after a gap: the operations in it are not matched, but they use up their places in the order. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* On any location; INT64_MIN in a trace without gaps. All workers call it. */
patan_time gaps_last_end(const struct trace *trace, const struct exchange *exchange);

/* Replaces the process's records that cannot be used, as a part of them lies in a gap, and sorts its omissions. */
void omissions_settle(struct trace *trace, uint32_t rank);

/* Takes the next omission, unless it is later than `until`. That may be NULL, for the end of the run. */
static inline const struct omission *omissions_next(const struct trace *trace, const struct records *records,
                                                    size_t *cursor, const struct moment *until)
{
    if (*cursor == records->omissions.count ||
        (until && moment_before(trace, *until, records->omissions.items[*cursor].at)))
        return NULL;
    return &records->omissions.items[(*cursor)++];
}

/*
 * The order of a gap's operations is not known, even against those that other threads make meanwhile. `unknown_until`
 * follows that for one channel or communicator, and starts as INT64_MIN. Returns whether this operation's place is
 * known.
 */
bool order_is_known(const struct trace *trace, struct moment start, patan_time *unknown_until);
/* The order is not known either among an omitted operation and the others of its call, as in MPI_Startall. */
void order_note_omission(const struct trace *trace, const struct omission *omission, patan_time *unknown_until);
