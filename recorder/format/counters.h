/* The part of the journal that concerns --counters. */
#pragma once

#include "recorder/format/journal.h"

/* The counters' names, with commas between them. */
#define COUNTERS_VARIABLE "TRACEREC_COUNTERS"

enum { COUNTERS_MAX = 16, COUNTER_NAME_MAX = 127 };

enum {
    /* In a thread file, just before the record of the event at which the counters were read. */
    JOURNAL_READING = JOURNAL_FIRST_COUNTER,
    /* At the main thread's end. It is in the process file if that thread has no file. */
    JOURNAL_LAST_READING = JOURNAL_FIRST_COUNTER + 1,
    /* In a process file. */
    JOURNAL_COUNTER = JOURNAL_FIRST_COUNTER + 2,
    JOURNAL_COUNTER_FAILURE = JOURNAL_FIRST_COUNTER + 3,
};

/* The counts since the thread's start, without those of the recorder's flushes, by the counters' index. */
struct journal_reading {
    struct journal_head head;
    uint32_t unused;
    uint64_t values[];
};

struct journal_last_reading {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint64_t values[];
};

/* JOURNAL_COUNTER, with its name. JOURNAL_COUNTER_FAILURE, with the reason: that counter's values mean nothing. */
struct journal_counter {
    struct journal_head head;
    uint32_t index;
    char text[];
};
