/* Moves a stretch of a location's timeline from one subtree of its call tree to another. */
#pragma once

#include "analyzer/model/trace.h"

/* One location's. It remembers its results, since the same few moves recur for every run of a region. */
struct subtree_mover {
    const struct trace *trace;
    struct location *location;
    struct id_map imported; /* (other location, its node) to node. */
    struct id_map moved;    /* (new root, old node) to node. */
};

/* The node in this location's tree for the call path of another location's moment. */
uint32_t subtree_import(struct subtree_mover *mover, struct moment moment);

/* Entries in [first, end) at or below `from` go to the same place relative to `to`. */
void subtree_move(struct subtree_mover *mover, uint32_t first, uint32_t end, uint32_t from, uint32_t to);

void subtree_mover_free(struct subtree_mover *mover);
