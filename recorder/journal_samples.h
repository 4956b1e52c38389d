/*
 * A thread's file of samples. docs/sampling.md describes it. It is laid out as a thread file, and also holds
 * JOURNAL_MODULE and JOURNAL_FRAME, which are numbered within it, and JOURNAL_STOP.
 */
#pragma once

#include "recorder/journal_format.h"

enum {
    /* A struct journal_moment, whose `site` is the innermost frame. That frame has the interrupted instruction. */
    JOURNAL_SAMPLE = 196,
    JOURNAL_OFF_CPU = 197,
    JOURNAL_SAMPLE_PERIOD = 198,
    JOURNAL_SAMPLE_LAST = 207,
};

/* A JOURNAL_STOP's code is an errno, JOURNAL_STOP_AT_MAX_SIZE, or one of these. */
enum { JOURNAL_STOP_AT_SIGNAL_STACK = -2, JOURNAL_STOP_AT_OLD_LIBC = -3 };

/*
 * JOURNAL_OFF_CPU: for so long the thread did not run, in the stretch that ends at `time`.
 * JOURNAL_SAMPLE_PERIOD, the first record: the CPU time between two samples.
 */
struct journal_duration {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint64_t nanoseconds;
};
