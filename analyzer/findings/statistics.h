/* What the findings need from the timelines and the records. Each location works it out and mails it to the leader. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

enum statistic_kind {
    STATISTIC_USEFUL,        /* Computation in the working phase. */
    STATISTIC_OUTSIDE_MPI,   /* Likewise, all time outside MPI. */
    STATISTIC_UNNAMED,       /* Likewise, time at the call path that stands for no function: the program, or OUTSIDE. */
    STATISTIC_BUSY,          /* Likewise, the time in which the device whose first stream this is ran anything. */
    STATISTIC_IN_KERNELS,    /* Likewise, a kernel. */
    STATISTIC_RUNS,          /* How often it forked the parallel region at the call path. */
    STATISTIC_MESSAGES,      /* How many its process sent from the call path to `other`, the rank that got the most. */
    STATISTIC_PARTNER_BYTES, /* What its collective operations at the call path moved to or from one partner each. */
    STATISTIC_LOCK /* How long it waited at the call path for the lock, which was held until call path `other`. */
};

struct statistic {
    enum statistic_kind kind;
    uint32_t location, callpath, other;
    uint32_t lock, lock_name; /* The name is one of the trace's, or NONE. */
    int64_t value;
};

typedef ARRAY(struct statistic) statistic_array;

/* By location; empty for all but the leader. */
statistic_array statistics_gather(const struct trace *trace, struct exchange *exchange);
