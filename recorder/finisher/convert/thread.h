/* One thread while it is converted: its records, its calls in progress, and the location that they are written to. */
#pragma once

#include "recorder/finisher/convert/adapter.h"
#include "recorder/finisher/convert/poll_run.h"

/* A call's end decides what is written at its start, so it is looked up in advance. */
enum call_ending { CALL_FAILS, CALL_RETURNS, CALL_IS_CUT_OFF };

/* A call, from JOURNAL_ENTER to JOURNAL_RETURN, or a scope, which an adapter enters and leaves. */
struct call {
    const struct context *context;
    bool is_scope;
    bool is_region;               /* a scope that sits among the frames; see thread_enter_region */
    uint64_t serial;              /* tells it from the thread's other calls and scopes of the same depth */
    const struct context *frames; /* of a scope: those of the site at which it was opened, or NULL */
    uint64_t poll_end;            /* of a call that stands for fruitless polls: the tick at which it is left; else 0 */
    enum call_ending ending;
    bool is_stuck;                           /* the thread got no further */
    const struct journal_head *first_result; /* NULL if it has none */
    /* The adapter that has claimed the call, or NULL, and what its call_leave gets. */
    const struct adapter *owner;
    void *owner_state;
};

enum { PLACEMENT_SLOTS = 256 };

/* A recent result of thread_place, which would otherwise take the definitions' lock for each frame. */
struct placement {
    const struct context *frames;
    const struct context *outer;
    const struct context *outer_frames;
    const struct context *context;
};

struct thread {
    struct converter *converter;
    uint32_t index;                       /* for rank_location */
    const struct journal_thread *journal; /* NULL for a main thread that has none */
    struct record_file *file;
    struct record_stream stream;
    struct location location;
    GArray *calls; /* the first `depth` are in progress; the others wait to be used again */
    uint32_t depth;
    uint32_t nesting;              /* how many of those are not scopes */
    const struct context *routine; /* the start routine of a POSIX thread, while it runs */
    uint64_t serial;               /* of its latest call or scope */
    /* While this is set, it is called after each record: an adapter waits for the calls and scopes to change. */
    void (*watch)(void *state);
    void *watch_state;
    /* Writes what was journalled apart from `stream` and precedes a record. It is due from the tick `interleave_from`.
     */
    void (*interleave)(void *state, const struct journal_head *next, uint64_t tick);
    void *interleave_state;
    uint64_t interleave_from;
    struct gap *gap; /* the one that it is in, or NULL */
    struct poll_layout polls;
    struct placement placements[PLACEMENT_SLOTS];
    void *adapter_states[ADAPTERS_MAX];
};

/* One rank while it is converted. */
struct converter {
    const struct conversion *conversion;
    struct rank *rank;
    struct thread *threads;
    uint32_t thread_count;
    bool is_paused; /* by the program */
    void *adapter_states[ADAPTERS_MAX];
};

static inline uint64_t converter_time(const struct converter *converter, uint64_t tick)
{
    return clock_convert(&converter->rank->process->clock, tick);
}

/* NULL if the process has no site of that number, or only a sample's, which no record refers to. */
static inline const struct site *converter_site(const struct converter *converter, uint32_t number)
{
    const GArray *sites = converter->rank->sites;
    const struct site *site = number - 1 < sites->len ? &g_array_index(sites, struct site, number - 1) : NULL;
    return site && !site->is_sample ? site : NULL;
}

/* The innermost call or scope. There must be one. */
static inline struct call *thread_call(const struct thread *thread)
{
    return &g_array_index(thread->calls, struct call, thread->depth - 1);
}

/* Whether the call or scope that had this depth and this serial is still in progress. */
static inline bool thread_is_within(const struct thread *thread, uint32_t depth, uint64_t serial)
{
    return depth > 0 && depth <= thread->depth && g_array_index(thread->calls, struct call, depth - 1).serial == serial;
}

/* The tick by which the thread's next record is ordered among other threads'; 0 if it has no time of its own. */
uint64_t record_tick(const struct journal_head *head);
/* Converts the thread's records until it reaches one whose tick is later than `limit`. */
void thread_convert_until(struct thread *thread, uint64_t limit);
/* Brings the thread to the time of a record of another thread, which is about to write an event for it. */
void thread_advance_to(struct thread *thread, const struct journal_head *head);

/* The row in `adapters`, which is the closing NULL for a kind of a later release. */
size_t adapter_find(uint8_t kind);
/* Passes a record to its adapter. */
void thread_hand_over(struct thread *thread, const struct journal_head *head);

/* A sentence for patan to repeat, at the location's time. */
void thread_write_warning(struct thread *thread, const char *text);

/* Before a call or a sample is placed. Its site may show that a jump or an exception has left open regions. */
void thread_reach_site(struct thread *thread, const struct site *site, uint64_t tick);
/* Where a site lies beneath the innermost call or scope. */
const struct context *thread_place(struct thread *thread, const struct site *site);
/* The same for unwound frames that end in no call, such as a sample's. `outer_depth` is as in a site. */
const struct context *thread_place_frames(struct thread *thread, const struct context *frames, uint32_t outer_depth);
/*
 * Enters a scope that sits among the unwound frames, beneath `host`. Later paths that begin with `frames` have the
 * region in their place, with the line of the last of them. For a part of a function `frames` is `host`; for a whole
 * function it is one frame longer. Both are as unwound, not yet placed, and may be NULL.
 */
void thread_enter_region(struct thread *thread, uint64_t time, OTF2_RegionRef region, const struct context *host,
                         const struct context *frames, uint32_t outer_depth);
/* Adds a call or a scope, and writes nothing. */
struct call *thread_push(struct thread *thread, const struct context *context, bool is_scope);
/* Calls that are made within a scope are placed beneath it. */
void thread_enter_scope(struct thread *thread, uint64_t time, const struct context *context);
/* Leaves the innermost call or scope, at the location's time. */
void thread_leave(struct thread *thread);
/* Leaves calls and scopes until `depth` are left. They are marked as unfinished, except open regions and, in a gap,
 * scopes. */
void thread_abandon(struct thread *thread, uint32_t depth);
