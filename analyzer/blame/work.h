/* What a location worked on in an interval, and what a wait's cause worked on longer than the waiter did. */
#pragma once

#include "analyzer/blame/graph.h"

/* Time by call path, less the waits; cheap to clear. */
struct work {
    patan_time *times;
    bool *is_listed;
    ARRAY(uint32_t) callpaths;
};

struct excess {
    uint32_t callpath;
    patan_time time;
};

/* For the links of one location, taken in their order. */
struct comparison {
    const struct graph *graph;
    uint32_t location;
    struct work cause, waiter;
    struct interval cause_interval;
    ARRAY(struct excess) excesses; /* The result: each is above zero. */
};

void comparison_init(struct comparison *comparison, const struct graph *graph, uint32_t location);
void comparison_free(struct comparison *comparison);

/* Returns the sum of the excesses. */
patan_time comparison_make(struct comparison *comparison, const struct link *link);
