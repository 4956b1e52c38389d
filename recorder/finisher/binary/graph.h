/* A function's control-flow graph. */
#pragma once

#include "recorder/finisher/binary/machine.h"

struct block {
    struct span span;
    const struct instruction *first, *last;
    GPtrArray *successors, *predecessors; /* of struct block */
    bool is_reachable;                    /* from the entry; an exception's handler is not */
    struct loop *loop;                    /* the innermost, or NULL; see nest.h */
};

struct graph {
    GArray *instructions;
    GArray *blocks; /* by address */
    const struct block *entry;
};

/* Takes the instructions, which are sorted by address. No edge leads from an unreachable block to a reachable one. */
void graph_build(struct graph *graph, GArray *instructions, uint64_t entry, struct machine *machine);
void graph_clear(struct graph *graph);

static inline struct block *graph_block(const struct graph *graph, guint index)
{
    return &g_array_index(graph->blocks, struct block, index);
}
