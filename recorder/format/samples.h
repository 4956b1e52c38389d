/*
 * A thread's file of samples. It is laid out as a thread file, may end in a JOURNAL_STOP, and refers to the process's
 * modules, frames and sites.
 *
 * A file of version 1 has modules and frames of its own, which are numbered within it, and its samples refer to frames.
 */
#pragma once

#include "recorder/format/journal.h"

enum {
    /* A struct journal_moment, whose site has the paradigm SAMPLING. Its frame has the interrupted instruction. */
    JOURNAL_SAMPLE = 196,
    JOURNAL_OFF_CPU = 197,
    JOURNAL_SAMPLE_PERIOD = 198,
    JOURNAL_ALLOCATION = 199,
    JOURNAL_RELEASE = 200,
    JOURNAL_STACK = 201,
    JOURNAL_STALL = 202,
    JOURNAL_CPUS = 203,
    /* Also the kind of a journal_gap_sum: the ticks of its path that came after the event tag in its key. */
    JOURNAL_SAMPLE_SUM = 205,
    JOURNAL_SAMPLE_LAST = 207,
};

/* A JOURNAL_STOP's code is an errno, JOURNAL_STOP_AT_MAX_SIZE, or one of these. Only version 1 has the second. */
enum { JOURNAL_STOP_AT_SIGNAL_STACK = -2, JOURNAL_STOP_AT_OLD_LIBC = -3, JOURNAL_STOP_AT_VALGRIND = -4 };

/*
 * JOURNAL_OFF_CPU: for so long the thread did not run, in the stretch that ends at `time`.
 * JOURNAL_SAMPLE_PERIOD, the first record: the CPU time between two samples.
 */
struct journal_duration {
    struct journal_head head;
    uint32_t sleep_site; /* of a JOURNAL_OFF_CPU for which the thread asked: a site like a sample's; otherwise 0 */
    uint64_t time;
    uint64_t nanoseconds;
};

/* The detail of a JOURNAL_STALL, which is a struct journal_duration. Unlike JOURNAL_OFF_CPU, it covers calls too. */
enum journal_stall_kind {
    JOURNAL_STALL_FOR_CORE,   /* The thread did not run for so long, and wanted to all the time. */
    JOURNAL_STALL_WITH_SLEEP, /* It did not run for so long in a call, and slept for some of that. */
    JOURNAL_STALL_DELAY,      /* Of all stalls with a sleep since the last such record, it wanted to run for so long. */
    JOURNAL_STALL_COMPUTING,  /* Like JOURNAL_STALL_WITH_SLEEP, but between calls. */
};

/* With --data, a JOURNAL_SAMPLE has the registers: the processor's by DWARF's numbers, then the thread pointer. */
enum { JOURNAL_REGISTER_SP = 7, JOURNAL_REGISTER_PC = 16, JOURNAL_REGISTER_THREAD = 17, JOURNAL_REGISTER_COUNT = 18 };

struct journal_data_sample {
    struct journal_moment moment;
    uint64_t registers[JOURNAL_REGISTER_COUNT];
};

/* A JOURNAL_SAMPLE and a journal_duration may be one word longer than their structs. That word is the event tag. */
static inline uint32_t sample_event_tag(const struct journal_head *head, size_t plain_size)
{
    bool has_tag = (size_t)head->words * JOURNAL_ALIGNMENT > plain_size;
    return has_tag ? (uint32_t)((const uint64_t *)head)[plain_size / JOURNAL_ALIGNMENT] : 0;
}

enum journal_sample_sum_kind {
    JOURNAL_SUM_OF_SAMPLES,
    JOURNAL_SUM_OFF_CPU,      /* This and the rest are nanoseconds. A sleep has a site. */
    JOURNAL_SUM_CORE_WAIT,    /* between calls */
    JOURNAL_SUM_CALL_WAIT,    /* for a core too, but in calls */
    JOURNAL_SUM_OTHER_STALLS, /* The thread did not want a core. */
};

/* What the fold leaves of the records of one kind, site and event tag. The sums of a gap follow each other directly. */
struct journal_sample_sum {
    struct journal_head head; /* detail: enum journal_sample_sum_kind */
    uint32_t site;
    uint64_t time; /* of the first record in any of the gap's sums */
    uint64_t amount;
    uint32_t event_tag;
    uint32_t unused;
    uint64_t first_time, last_time; /* of its own records */
};

/* A JOURNAL_SAMPLE or a journal_duration as a sum. A stall's kind and amount are left to be corrected. */
static inline struct journal_sample_sum sample_sum_of(const struct journal_head *head)
{
    const struct journal_moment *record = (const void *)head;
    struct journal_sample_sum sum = {{JOURNAL_SAMPLE_SUM, JOURNAL_SUM_OF_SAMPLES, sizeof sum / JOURNAL_ALIGNMENT},
                                     .site = record->site,
                                     .amount = 1,
                                     .first_time = record->time,
                                     .last_time = record->time};
    size_t size = sizeof *record;
    if (head->kind != JOURNAL_SAMPLE) {
        sum.head.detail = JOURNAL_SUM_OFF_CPU;
        sum.amount = ((const struct journal_duration *)head)->nanoseconds;
        size = sizeof(struct journal_duration);
    } else if ((size_t)head->words * JOURNAL_ALIGNMENT >= sizeof(struct journal_data_sample)) {
        size = sizeof(struct journal_data_sample);
    }
    sum.event_tag = sample_event_tag(head, size);
    return sum;
}

static inline bool stall_is_between_calls(const struct journal_head *head)
{
    return head->detail == JOURNAL_STALL_COMPUTING;
}

static inline bool stall_has_sleep(const struct journal_head *head)
{
    return head->detail == JOURNAL_STALL_WITH_SLEEP || stall_is_between_calls(head);
}

/*
 * The kernel's delay is known only for several stalls together, and is shared among them by their lengths. Those
 * between calls come first, since nearly all that a thread sleeps in is a recorded call. Index 0 is for calls.
 */
static inline void stall_delay_share(double parts[2], double delay_ns, const double asleep_ns[2])
{
    double between = delay_ns < asleep_ns[1] ? delay_ns : asleep_ns[1], rest = delay_ns - between;
    parts[1] = between > 0 ? between / asleep_ns[1] : 0;
    parts[0] = rest < asleep_ns[0] ? rest / asleep_ns[0] : 1;
}

/* The CPUs that the thread may use from now on, a bit for each. The record may end before the mask does. */
struct journal_cpus {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint8_t mask[1024];
};

/*
 * JOURNAL_ALLOCATION: a heap block, from just after it was allocated.
 * JOURNAL_RELEASE: its address, just before it is freed.
 * JOURNAL_STACK: the address at which the thread's stack ends.
 */
struct journal_block {
    struct journal_head head;
    uint32_t frame; /* the innermost of an allocation's */
    uint64_t time;
    uint64_t address;
    uint64_t size;
};

/* Any thread may free a block, so the releases of a process have a file of their own, with this thread number. */
#define JOURNAL_RELEASES_THREAD UINT32_MAX

/* With --data: the size from which every heap block is tracked, in decimal. */
#define DATA_VARIABLE "TRACEREC_DATA"
#define HEAP_LIBRARY_NAME "libtracerec-heap.so"
