/* Numbers the like communicators, windows or files that one process creates, with those of its gaps. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is the next one, in a process without gaps. Times are in nanoseconds. */
struct creation {
    uint64_t time;
    uint32_t rank;
    /* Unless this is 0, nothing is created: a gap has made so many, the last of them at `until`. */
    uint32_t omitted;
    uint64_t until;
    /* It is one of those, with that index. */
    bool is_in_gap;
    uint32_t index;
    /* Another thread's gap has counts for several that had its handle. */
    bool is_confused;
};

GHashTable *creation_counts_new(void);
/*
 * The ordinal among those with that key. If threads created them during each other's gaps, it is not known. Then it is
 * one that no other rank has, so that nothing is matched on it.
 */
uint32_t creation_count(GHashTable *counts, uint32_t key, struct creation creation);
