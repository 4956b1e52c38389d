/* What a location worked on in an interval, and what a wait's cause worked on longer than the waiter did. */
#pragma once

#include "analyzer/blame/graph.h"

/* Time by call path, less the waits; cheap to clear. */
struct work {
    patan_time *times;
    bool *is_listed;
    ARRAY(uint32_t) callpaths;
    /* The part of that time that lies in the location's pools. */
    const struct call_tree *tree;
    patan_time *pool_times;
    ARRAY(uint32_t) pools;
    /* Scratch for one walk. */
    patan_time *node_times;
    uint32_t *nodes, node_count;
};

struct work work_new(const struct graph *graph);
void work_free(struct work *work);
void work_measure(struct work *work, const struct graph *graph, uint32_t location, struct interval interval);

struct excess {
    uint32_t callpath;
    patan_time time;
    patan_time in_frame; /* The excess that it is a sampled part of; else its own time. */
};

struct estimate {
    uint32_t callpath;
    double difference, variance, weight;
};

/* For the links of one location, taken in their order. */
struct comparison {
    const struct graph *graph;
    uint32_t location;
    struct work cause, waiter;
    struct interval cause_interval;
    ARRAY(struct excess) excesses; /* The result. */
    ARRAY(struct estimate) estimates;
    uint32_t *estimate_by_callpath;
};

void comparison_init(struct comparison *comparison, const struct graph *graph, uint32_t location);
void comparison_free(struct comparison *comparison);

/* Prefetches for the links that come soon after this one. */
void comparison_prefetch(const struct graph *graph, const struct link *link, const struct link *end);

/* Returns the sum of the excesses. */
patan_time comparison_make(struct comparison *comparison, const struct link *link);

/* Moves the excesses to the sampled call paths, which may leave some at zero. */
void comparison_refine(struct comparison *comparison);
