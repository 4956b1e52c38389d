/* The children of metrics or of call paths, which a result gives by their parents alone. */
#pragma once

#include "analyzer/result/result.h"

/* NONE ends a chain. Siblings are in the order of their indices. */
struct forest_node {
    uint32_t parent, first_child, next_sibling;
};

struct forest {
    struct forest_node *nodes;
    uint32_t first_root;
};

struct forest forest_of_metrics(const struct result *result);
struct forest forest_of_callpaths(const struct result *result);
void forest_free(struct forest *forest);

/* The node after this one, depth first, or NONE. `left` counts the nodes whose subtrees end on the way. */
uint32_t forest_next(const struct forest *forest, uint32_t node, uint32_t *left);
