/* Converts the gaps of a thread's journal. */
#pragma once

#include "recorder/finisher/convert/thread.h"
#include "recorder/format/gaps.h"

/* A journal_gap_path. Its own time becomes one stay in the archive. */
struct gap_path {
    enum journal_path_type type;
    uint32_t parent;
    uint32_t before, after; /* of a burst */
    uint64_t ticks, visits;
    struct journal_moment *key;         /* of a call or a scope, with the time of the gap's begin; else NULL */
    GArray *sums;                       /* of struct journal_gap_sum, each with all its amounts; or NULL */
    uint32_t first_child, next_sibling; /* 0 for none */

    /* The call or scope that it is, or else lies in. At the root, all zeros. */
    struct call call;
    /* What is written of it. An adapter's gap_survey may change these. */
    const struct context *context; /* NULL outside all frames */
    const char *kind;              /* the id of patan's metric for its time, if that is not its region's; else NULL */
    uint64_t from, until;          /* the stay's times, once it is being written */
};

struct gap {
    uint64_t tick, end_tick;
    struct gap_path *paths; /* by their numbers */
    uint32_t path_count;
    uint32_t first_burst, last_burst;
    const struct context *frames;    /* where the thread was at its start */
    const struct context *next_call; /* that ends the last burst, or NULL */
    uint32_t event_tag;              /* at its end */
    bool has_samples;                /* then a burst names its neighbours, by which patan pools them */
    bool is_resuming;                /* its stays have been written */
};

/* A JOURNAL_GAP_BEGIN, JOURNAL_GAP_RESUME or JOURNAL_GAP_END. */
void thread_take_gap(struct thread *thread, const struct journal_head *head);
/* For a journal that ends within a gap. */
void thread_cut_gap(struct thread *thread);

/* Where the time between two events goes: to the frames that both share, and at least to the scope around them. */
const struct context *burst_place(const struct thread *thread, const struct context *scope,
                                  const struct context *before, const struct context *after);
/* Places the paths anew, for a gap_survey that knows more than was known at the gap's start. */
void gap_place_paths(struct thread *thread);
/* The context by which an attribute names a call path. */
const struct context *gap_context(const struct thread *thread, const struct context *context);

/* Within a stay: adds to its call path in one of patan's metrics, such as "bytes_sent". Writes nothing for 0. */
void gap_write_sum(struct thread *thread, const char *metric, uint64_t amount);
/* Likewise: accesses to the file in the location's attributes. The amounts are those of format/io.h, and take their
 * part of the stay. */
void gap_write_file(struct thread *thread, const struct gap_path *path, uint8_t operation, const uint64_t *amounts);
