/* How the run is divided in time. */
#pragma once

#include "analyzer/model/trace.h"
#include "common/search.h"

enum { DEFAULT_SLICES = 32, MAX_SLICES = 1000, SLICES_BY_ITERATIONS = -1 };

/* Slice i is [bounds[i], bounds[i + 1]). The first also takes whatever is earlier, and the last whatever is later. */
struct slicing {
    uint32_t count; /* From 1 to MAX_SLICES. */
    patan_time *bounds;
};

/* Slices of equal length, over the part of the run that counts. */
struct slicing slicing_even(const struct trace *trace, uint32_t count);

/*
 * The time before the first iteration, and then `per_slice` iterations each, with the last slice to the run's end.
 * Fills a slicing for each process, since they need not begin an iteration together, and returns their mean. Without
 * iteration marks its count is 0.
 */
struct slicing slicing_by_iterations(const struct trace *trace, const struct network *network,
                                     struct slicing *by_process, uint32_t *per_slice);

static inline uint32_t slicing_find(const struct slicing *slicing, patan_time time)
{
    return count_leading(i, slicing->count - 1, slicing->bounds[i + 1] <= time);
}

/* For times that come nearly in order. A cursor starts with all but its slicing zero. */
struct slice_cursor {
    const struct slicing *slicing;
    uint32_t slice;
    patan_time from, until;
};

static inline uint32_t slice_cursor_move(struct slice_cursor *cursor, patan_time time)
{
    if (G_UNLIKELY(time < cursor->from || time >= cursor->until)) {
        cursor->slice = slicing_find(cursor->slicing, time);
        cursor->from = cursor->slice ? cursor->slicing->bounds[cursor->slice] : INT64_MIN;
        cursor->until =
            cursor->slice + 1 < cursor->slicing->count ? cursor->slicing->bounds[cursor->slice + 1] : INT64_MAX;
    }
    return cursor->slice;
}
