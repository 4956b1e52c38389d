/*
 * How work is shared evenly. The run is cut into phases at the operations in which all peers take part, and each phase
 * is balanced by itself. A piece is a stay in the work, from its start or a junction to its end or the next junction.
 * In a phase where all peers have
 *
 * - equally many pieces, the k-th pieces get their mean;
 * - equally many junctions, what lies before the k-th gets its mean;
 * - equally many pieces apart from negligible ones, the k-th of those get their mean;
 * - none of these, each peer's pieces are scaled to the phase's mean.
 *
 * A peer that has nothing to scale takes its share where it waited.
 */
#pragma once

#include "analyzer/depend/graph.h"

struct __attribute__((packed, aligned(4))) piece {
    double growth; /* The part of its time that it gains, or loses if negative. */
    uint32_t end;  /* A position. */
};

/* Time that is added to the stay at a position. */
struct insertion {
    double time;
    uint32_t position;
};

struct location_balance {
    ARRAY(struct piece) pieces;
    ARRAY(struct insertion) insertions;
};

struct balance {
    uint8_t *is_shared; /* By call path. Either all of them lie in parallel regions, or none. */
    struct location_balance *locations;
    bool has_cores; /* Waiting for a core is then no part of the work. */
};

/* Takes over `is_shared`. All workers call it together. */
struct balance balance_new(uint8_t *is_shared, bool has_cores, const struct dependence_graph *graph,
                           const struct trace *trace, struct exchange *exchange);
void balance_free(struct balance *balance, const struct exchange *exchange);
