/* What each process's readings of its memory come to. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

enum { MEMORY_BINS_MAX = 100 };

/* Its amounts are of private memory, and are all 0 if that did not grow steadily. */
struct memory_growth {
    struct stretch when;
    int64_t from, to;
};

struct process_memory {
    uint32_t rank;
    uint32_t bin_count;            /* Up to the process's end. */
    int64_t bins[MEMORY_BINS_MAX]; /* The most that was resident in each interval. */
    int64_t peak_private;
    struct memory_growth growth;
};

struct memory_use {
    patan_time interval;                    /* The bins begin at the trace's first event. */
    ARRAY(struct process_memory) processes; /* Those with readings, by rank. Only the leader has them. */
};

void memory_use_measure(struct memory_use *use, const struct trace *trace, const struct exchange *exchange);
