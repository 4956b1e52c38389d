/*
 * A location's life as a sequence of entries: from an entry's time to the next one's, the location was in the entry's
 * call path. This is the only place that holds times. Every other record names a moment by its entry's position, so
 * correcting a clock changes the timeline and nothing else.
 */
#pragma once

#include <glib.h>
#include <patan/pattern.h>

#include "analyzer/support/array.h"
#include "analyzer/support/id_map.h"
#include "common/search.h"

enum entry_kind {
    ENTRY_ENTER, /* A visit of the node begins. */
    ENTRY_LEAVE, /* A visit ends; the node is where the location is afterwards. */
    ENTRY_MARK,  /* A moment within a call that some record refers to. */
    ENTRY_SWITCH /* The location goes to another node without a call. */
};

struct __attribute__((packed, aligned(4))) entry {
    patan_time time;
    uint32_t node : 30; /* In the location's call tree. */
    uint32_t kind : 2;
};

struct timeline {
    ARRAY(struct entry) entries;
    /*
     * The position of an enter to that of its leave, where a short scan misses it; and that of a switch away from a
     * task to that of the switch back to it.
     */
    struct id_map distant_leaves;
    bool has_tasks;
};

struct stretch {
    patan_time from, until;
};

/* A position on some location's timeline. A call is named by the moment at which it is entered. */
struct moment {
    uint32_t location, position;
};

static inline bool moment_equal(struct moment a, struct moment b)
{
    return a.location == b.location && a.position == b.position;
}

/* For an order by location and position. */
static inline uint64_t moment_key(struct moment moment)
{
    return id_pair(moment.location, moment.position);
}

/* NONE unless the call is left after at most two marks, as nearly all calls with records are. */
static inline uint32_t timeline_nearby_leave(const struct timeline *timeline, uint32_t enter)
{
    for (size_t i = enter + 1; i <= enter + 3 && i < timeline->entries.count; i++)
        if (timeline->entries.items[i].kind != ENTRY_MARK)
            return timeline->entries.items[i].kind == ENTRY_LEAVE ? i : NONE;
    return NONE;
}

/* Where the call that is entered at `position` is left. Any other entry counts as a call of no length. */
static inline uint32_t timeline_leave(const struct timeline *timeline, uint32_t position)
{
    if (timeline->entries.items[position].kind != ENTRY_ENTER)
        return position;
    uint32_t leave = timeline_nearby_leave(timeline, position);
    if (leave == NONE)
        leave = id_map_get(&timeline->distant_leaves, position);
    return leave == NONE ? position : leave;
}

/* Moves the entries in [first, end) that are at one node to another. */
static inline void timeline_relabel(struct timeline *timeline, size_t first, size_t end, uint32_t from, uint32_t to)
{
    for (size_t i = first; i < end; i++)
        if (timeline->entries.items[i].node == from)
            timeline->entries.items[i].node = to;
}

/* The last position in [first, last] whose time is not after `time`; `first` if there is none. */
static inline uint32_t timeline_search(const struct timeline *timeline, uint32_t first, uint32_t last, patan_time time)
{
    return first + count_leading(i, MAX(first, last) - first, timeline->entries.items[first + i + 1].time <= time);
}
