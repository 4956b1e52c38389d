/* How the records of an adapter are folded. Each adapter has a row in adapters.c. */
#pragma once

#include "recorder/format/gaps.h"
#include "recorder/inject/fold/fold.h"
#include "recorder/inject/fold/samples.h"
#include "recorder/inject/fold/table.h"

/*
 * A step is kept or folded as a whole. It is a timed record with those that belong to it, or a call with all that is
 * nested in it, or a series of polls.
 */
enum fold_kind_flags {
    FOLD_AFTER = 1,  /* belongs to the step before it, like a call's argument or result */
    FOLD_BEFORE = 2, /* belongs to the step after it */
    FOLD_TIMED = 4,  /* starts like a journal_moment */
    FOLD_KEPT = 8,   /* with one of the others: its step is never folded, and so divides a gap */
};

enum fold_phase {
    FOLD_COPYING,  /* the record is kept */
    FOLD_SUMMING,  /* it is dropped */
    FOLD_MERGING,  /* it is dropped, and comes from an earlier fold's gap_write */
    FOLD_RESUMING, /* likewise from gap_resume or scope_resume. Opening a scope counts no visit, and takes no time. */
};

/* A call or scope in progress. */
struct fold_scope {
    uint32_t path;
    bool is_call;
    uint64_t data[2]; /* the adapter's; zeros at first */
};

/* Every function is optional. The state starts as zeros. */
struct fold_adapter {
    const uint8_t *kinds; /* enum fold_kind_flags for all 256, and 0 for those that are not its own */
    size_t state_size;

    /* Gets each of its records in every phase. The fold's time moves on to a timed one only afterwards. */
    void (*take)(void *state, struct fold *fold, const struct journal_head *head);
    /* After the results of a call of which it took a record. See fold->call. */
    void (*call_end)(void *state, struct fold *fold);
    /* Whether a timed record makes one step with the next, as the begin of a wait does. */
    bool (*joins_next)(const struct journal_head *head, const struct journal_head *next);
    /* Once it has set fold->reports_stays, in gaps: the time up to an enter or a leave has gone to that path. */
    void (*stay_end)(void *state, struct fold *fold, uint32_t path);

    /* The output's gap begins. Nothing may be written. */
    void (*gap_begin)(void *state, struct fold *fold);
    /* It ends. These write with fold_write: before JOURNAL_GAP_RESUME, after it, and then for each of its scopes. */
    void (*gap_write)(void *state, struct fold *fold);
    void (*gap_resume)(void *state, struct fold *fold);
    /* Without this, the scope's key is written, with the present time. */
    void (*scope_resume)(void *state, struct fold *fold, const struct fold_scope *scope);
    /* A gap of the input begins, within one of the output. All scopes are gone, until its records open them again. */
    void (*gap_merge)(void *state, struct fold *fold);

    void (*close)(void *state);
};

enum { FOLD_ADAPTERS_MAX = 8, FOLD_ENTRY_MAX = 256 };

/* Ends with NULL. */
extern const struct fold_adapter *const fold_adapters[FOLD_ADAPTERS_MAX + 1];

/* The call whose arguments or results are being taken. */
struct fold_call {
    uint32_t site; /* 0 if there is none */
    uint32_t path;
    uint64_t visits;     /* once it has returned: 1, or the number of polls that it stands for */
    uint64_t ticks;      /* its own */
    uint64_t kept_bytes; /* since it was kept without its end in sight */
    bool has_returned;   /* in call_end, it was jumped out of otherwise */
    bool has_failed;
    uint8_t variant;  /* an adapter may set it: time and visits are then summed apart */
    uint8_t adapters; /* a bit for each row that took a record */
};

/* A node of the thread's call tree. Path 0 is the root. The numbers last as long as the fold. */
struct fold_path {
    uint32_t parent;
    uint32_t number;        /* in the output's gap; 0 if it is not in it yet */
    uint32_t key;           /* of a call or a scope: its offset in fold->keys */
    uint32_t before, after; /* of a burst */
    /* The call that last came after it, and the burst between the two. */
    uint32_t next_site, next_call, next_burst;
    uint64_t ticks, visits;
    uint8_t type; /* enum journal_path_type */
};

struct fold {
    /* For adapters. */
    enum fold_phase phase;
    uint64_t now;
    uint64_t gap_time; /* when the output's gap began */
    struct fold_call call;
    const char *step_end;  /* the records up to here may be read ahead */
    const char *input_end; /* and those up to here, of later steps, of which the last may be cut off */
    uint32_t depth;        /* of calls and scopes */
    bool reports_stays;
    int error;

    bool is_in_gap;
    bool is_kept_time;   /* the client's last answer */
    uint64_t until;      /* and how long it holds */
    uint32_t previous;   /* what the present burst came after: a path, JOURNAL_PATH_NONE or JOURNAL_PATH_EDGE */
    uint64_t burst_time; /* when it began, but later by its flushes */
    uint64_t poll_end;   /* of the last call, if that was a poll; else 0 */
    uint32_t lost;
    struct journal_head cut_at;      /* of the last timed record, if fold_flush has just divided its step */
    uint32_t event_tag, earlier_tag; /* the second held for earlier_ticks, at some time before tag_time */
    uint64_t tag_time, earlier_ticks;
    uint32_t last_burst_number; /* in the input's gap */
    bool is_of_samples;
    struct sample_fold samples;
    struct {
        uint32_t before;
        uint64_t ticks;
    } last_burst; /* of the input's gap */

    struct fold_array paths, keys, scopes;
    struct fold_array outer_calls; /* struct fold_call for each call in progress: the one around it */
    struct fold_array numbered;    /* uint32_t: the paths of the output's gap */
    struct fold_array merged;      /* and those of the input's */
    struct fold_array held;        /* the last records, which may not be a whole step */
    struct fold_table path_table, sums;

    struct fold_client client;
    struct fold_counts counts;
    const char *copy_start, *copy_end; /* records that are kept, and not written yet */
    size_t size;
    void *states[FOLD_ADAPTERS_MAX];
    uint8_t kinds[UINT8_MAX + 1], rows[UINT8_MAX + 1];
    uint64_t spare[FOLD_ENTRY_MAX / sizeof(uint64_t)]; /* stands in for what there was no memory for */
};

/* Calls a hook of all adapters that have it. */
#define FOLD_TELL(fold, hook, ...)                     \
    for (size_t row_ = 0; fold_adapters[row_]; row_++) \
        if (fold_adapters[row_]->hook)                 \
    fold_adapters[row_]->hook((fold)->states[row_], (fold), ##__VA_ARGS__)

static inline size_t fold_record_size(const struct journal_head *head)
{
    return (size_t)head->words * JOURNAL_ALIGNMENT;
}

static inline struct fold_path *fold_path(const struct fold *fold, uint32_t path)
{
    return (struct fold_path *)fold->paths.bytes + path;
}

static inline const struct journal_moment *fold_path_key(const struct fold *fold, uint32_t path)
{
    return (const struct journal_moment *)(fold->keys.bytes + fold_path(fold, path)->key);
}

/* From 1, the outermost, to fold->depth. Scope 0 has the root, and is never left. */
static inline struct fold_scope *fold_scope(const struct fold *fold, uint32_t depth)
{
    return (struct fold_scope *)fold->scopes.bytes + depth;
}

/* The path of the innermost call or scope. For a call's arguments and results, use fold->call.path. */
static inline uint32_t fold_here(const struct fold *fold)
{
    return fold_scope(fold, fold->depth)->path;
}

/* Time never runs backwards. */
static inline void fold_advance(struct fold *fold, uint64_t time)
{
    fold->now = time > fold->now ? time : fold->now;
}

/*
 * The path of a scope. Its key is a record of one of the adapter's kinds that starts like a journal_moment. The time is
 * ignored, and nothing else in it may differ from visit to visit. The finisher gets it back, to place the scope.
 */
uint32_t fold_path_find(struct fold *fold, uint32_t parent, const struct journal_head *key);
/* Opens a scope at the fold's time. Its path's parent is usually fold_here. The result lasts until the next one. */
struct fold_scope *fold_enter(struct fold *fold, uint32_t path, bool is_visit);
/* Leaves scopes and calls at the fold's time, until `depth` are left. */
void fold_leave_to(struct fold *fold, uint32_t depth);

/* Never NULL: without memory, the fold fails. The entry is at most FOLD_ENTRY_MAX bytes. */
void *fold_table_add(struct fold *fold, struct fold_table *table, struct fold_key key, size_t size);

static inline void *fold_table_get(struct fold *fold, struct fold_table *table, struct fold_key key, size_t size)
{
    return fold_table_find(table, key) ?: fold_table_add(fold, table, key, size);
}

struct fold_sum {
    struct fold_key key;
    uint64_t amounts[JOURNAL_SUM_AMOUNTS];
};

/*
 * The amounts of a journal_gap_sum, to add to at once. The path is fold->call.path, fold_here, that of stay_end, or 0
 * for the whole thread. The fold writes and merges them. Outside gaps they go nowhere.
 */
static inline uint64_t *fold_sum(struct fold *fold, uint32_t path, uint8_t kind, uint8_t tag, uint64_t a, uint64_t b)
{
    if (!fold->is_in_gap)
        return fold->spare;
    struct fold_key key = {(uint64_t)path << 16 | kind << 8 | tag, a, b};
    return ((struct fold_sum *)fold_table_get(fold, &fold->sums, key, sizeof(struct fold_sum)))->amounts;
}

/* Writes one record. */
void fold_write(struct fold *fold, const struct journal_head *head);
