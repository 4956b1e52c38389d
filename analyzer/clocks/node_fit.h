#pragma once

#include <math.h>

#include "analyzer/depend/constraints.h"

/* What to add to the times of a node, or of one of its processes. */
struct node_clock {
    const char *node;
    uint32_t rank; /* NONE if it holds for the whole node. */
    double offset; /* In nanoseconds, at time 0. */
    double drift;
};

typedef ARRAY(struct node_clock) node_clock_array;

static inline patan_time node_clock_shift(const struct node_clock *clock, patan_time time)
{
    return llround(clock->offset + clock->drift * (double)time);
}

/*
 * Fits each node's clock to those of the nodes before it, and moves the participants there from their recorded times. A
 * process that has_own_clock is treated as a node. Fills node_of; both are by process.
 */
node_clock_array nodes_fit(struct constraints *constraints, const struct trace *trace, const bool *has_own_clock,
                           uint32_t *node_of);
