#pragma once

#include <math.h>

#include "analyzer/depend/constraints.h"

/* What to add to a node's times. */
struct node_clock {
    const char *node;
    double offset; /* In nanoseconds, at time 0. */
    double drift;
};

typedef ARRAY(struct node_clock) node_clock_array;

static inline patan_time node_clock_shift(const struct node_clock *clock, patan_time time)
{
    return llround(clock->offset + clock->drift * (double)time);
}

/*
 * Fits each node's clock to those of the nodes before it, and moves the participants. Fills node_of, which is by
 * process.
 */
node_clock_array nodes_fit(struct constraints *constraints, const struct trace *trace, uint32_t *node_of);
