/*
 * Finds a place for what a budget has summed in a file of samples. A sum is taken to grow evenly from its first record
 * to its last, and goes to the time that has its event tag: the stays of a gap, or the thread's bursts and calls.
 */
#pragma once

#include "recorder/finisher/convert/gap.h"
#include "recorder/format/samples.h"

struct pending_sum {
    struct journal_sample_sum sum;
    uint64_t taken;
};

/* A part of a sum. */
struct sum_part {
    enum journal_sample_sum_kind kind;
    uint32_t site;
    uint64_t amount;
    uint32_t path; /* in a gap */
};

struct sample_sums {
    GArray *pending;     /* of struct pending_sum */
    guint off_cpu_count; /* those come first */
    GArray *parts;       /* of struct sum_part: the last result, by path, and then by falling kind and site */
    uint64_t due;        /* the earliest tick at which a pending sum is complete */
};

struct sample_sums sample_sums_new(void);
void sample_sums_free(struct sample_sums *sums);
void sample_sums_add(struct sample_sums *sums, struct journal_sample_sum sum);

struct interval {
    uint64_t end_tick, length_ns;
    uint32_t event_tag;
    bool is_call;
    bool ends_period; /* of the sampling */
};

/* For a burst or a call of the thread. */
void sample_sums_take(struct sample_sums *sums, struct interval interval);
/* For the gap that the thread is in. */
void sample_sums_take_for_gap(struct sample_sums *sums, const struct thread *thread);
