/* The time that a location loses because a thread has no core: itself, or in OpenMP's runtime another of its process.
 */
#pragma once

#include "analyzer/model/trace.h"

typedef ARRAY(struct core_wait) stall_array;

/* When any of the process's OpenMP threads had no core: in order, and without overlaps. */
stretch_array stalls_of_team(const struct trace *trace, const struct process *process);

/* By position, and none longer than its stay. */
stall_array stalls_find(const struct location *location, const stretch_array *of_team);

/* In the stays from `begin` up to `end`. */
patan_time stalls_sum(const stall_array *stalls, uint32_t begin, uint32_t end);

/* Goes through a location's stalls, beside its stays. */
struct stall_cursor {
    const stall_array *stalls;
    uint32_t next, position; /* That of the next stall, or NONE. */
};

static inline struct stall_cursor stall_cursor_new(const stall_array *stalls, bool are_wanted)
{
    return (struct stall_cursor){stalls, 0, are_wanted && stalls->count ? stalls->items[0].position : NONE};
}

/* The stall in the stay at a position, which must be later than the last one asked for. */
static inline patan_time stall_cursor_take(struct stall_cursor *cursor, uint32_t position)
{
    while (G_UNLIKELY(cursor->position <= position)) {
        const struct core_wait *stall = &cursor->stalls->items[cursor->next++];
        cursor->position = cursor->next < cursor->stalls->count ? stall[1].position : NONE;
        if (stall->position == position)
            return stall->time;
    }
    return 0;
}
