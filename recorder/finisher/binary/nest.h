/* The loops of a control-flow graph, and how they nest. */
#pragma once

#include "recorder/finisher/binary/graph.h"

struct loop {
    struct loop *parent;
    const struct block *header;
    guint number;      /* its index among the function's loops */
    GPtrArray *blocks; /* those that are in no loop within it, by address */
};

/* Sets each block's loop. Returns the struct loop, each before those within it. */
GPtrArray *nest_find(struct graph *graph);

static inline bool loop_holds(const struct loop *loop, const struct block *block)
{
    const struct loop *around = block->loop;
    while (around && around != loop)
        around = around->parent;
    return around;
}
