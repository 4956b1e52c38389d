/*
 * The journal's records of a gap: a time of which only sums are kept. See docs/internals/budget.md. In order, a gap is
 *
 *     JOURNAL_GAP_BEGIN, its paths, its sums, adapters' records, JOURNAL_GAP_RESUME, adapters' records, JOURNAL_GAP_END
 *
 * Its begin ends all scopes. The records after JOURNAL_GAP_RESUME open those that go on, and count as no visits.
 */
#pragma once

#include "recorder/format/journal.h"

enum {
    JOURNAL_GAP_BEGIN = 35,
    JOURNAL_GAP_RESUME = 36, /* a struct journal_moment, with the gap's end, and the event tag then as its site */
    JOURNAL_GAP_END = 37,    /* a head alone */
    JOURNAL_GAP_PATH = 38,
    JOURNAL_GAP_SUM = 39,
    JOURNAL_GAP_LAST = 47,
    /* The kinds up to this one are for the gaps of those adapters that have no room among their own. */
    JOURNAL_GAP_LAST_OF_ADAPTERS = 63,
};

struct journal_gap {
    struct journal_head head;
    uint32_t lost; /* records that no adapter could fold */
    uint64_t time;
    uint64_t end_time;
};

enum journal_path_type {
    JOURNAL_PATH_ROOT = 0,  /* outside all calls and scopes */
    JOURNAL_PATH_CALL = 1,  /* its key is a JOURNAL_ENTER, whose detail is a variant that an adapter has chosen */
    JOURNAL_PATH_SCOPE = 2, /* its key is an adapter's record */
    JOURNAL_PATH_FLUSH = 3,
    JOURNAL_PATH_BURST = 4, /* the time in its parent from one call or scope to the next */
};

/* In place of a burst's neighbour: its parent's start or end; the gap's. */
#define JOURNAL_PATH_NONE UINT32_C(0)
#define JOURNAL_PATH_EDGE UINT32_MAX

/*
 * A gap's paths are numbered from 0, which is the root, and refer only to earlier ones. Their ticks add up to the gap.
 * One burst begins at the gap's edge, and one ends there; they may be the same. A key has its time set to 0.
 */
struct journal_gap_path {
    struct journal_head head; /* detail: enum journal_path_type */
    uint32_t parent;
    uint64_t ticks; /* without those of the paths beneath */
    union {
        uint64_t visits;
        struct {
            uint32_t before, after;
        };
    };
    struct journal_moment key[]; /* of a call or a scope: one whole record, of any size */
};

enum { JOURNAL_SUM_AMOUNTS = 4 };

/* An adapter's amounts at a path. Two gaps are merged by adding the amounts of equal paths, kinds, tags and keys. */
struct journal_gap_sum {
    struct journal_head head; /* detail: one of the adapter's kinds */
    uint32_t path : 24;
    uint32_t tag : 8;
    uint64_t key[2];
    uint64_t amounts[JOURNAL_SUM_AMOUNTS]; /* the record may end before those that are 0 */
};
