/* A tree of call paths in which a parent precedes its children. Each location has one, and so has the whole trace. */
#pragma once

#include <stdbool.h>

#include "analyzer/support/array.h"
#include "analyzer/support/id_map.h"

/* Node 0 is no call path: it is the parent of the roots, and stands for time outside all regions. Region 0 is its own.
 */
enum { OUTSIDE = 0 };

/* What there is to show that a call path ran. */
enum node_grade { NODE_EXACT, NODE_SAMPLED, NODE_UNUSED };

struct call_node {
    uint32_t parent, depth;
    uint32_t region;
    uint32_t site;     /* Where the parent calls it, or NONE. */
    uint32_t kind;     /* The kind of time (enum base_metric) that is spent in it. */
    uint32_t callpath; /* The node of the whole trace's tree. */
    uint32_t pool;     /* The index of the pool that it stands for, or NONE. */
    uint8_t grade;     /* enum node_grade */
    bool is_excluded;  /* In the whole trace's tree: it lies outside the region that the user asked for. */
    bool in_team;      /* In the whole trace's tree: it is a parallel region or lies in one. */
};

struct portion {
    uint32_t node, samples;
};

/* The samples that divide some of a frame's own time. Its node is a copy of the frame's. */
struct pool {
    uint32_t node, samples;
    uint32_t first_share, share_count;
    uint32_t samples_in_gpu; /* Those of them that lie in a GPU's runtime. */
};

struct call_tree {
    ARRAY(struct call_node) nodes;
    ARRAY(struct pool) pools;
    ARRAY(struct portion) shares;
    struct id_map callees;  /* (region, site) to a number that fits half a key. */
    struct id_map children; /* (parent, callee) to node. */
    struct id_map variants; /* (node, kind) to node. */
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Finds the child, or adds it with the given kind of time. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region, uint32_t site, uint32_t kind);

/* The same call path with another kind of time: an MPI_Wait is collective time when it completes a collective. */
uint32_t call_tree_variant(struct call_tree *tree, uint32_t node, uint32_t kind);

/* Returns the node of a new, empty pool. */
uint32_t call_tree_add_pool(struct call_tree *tree, uint32_t frame);

uint32_t call_tree_common_ancestor(const struct call_tree *tree, uint32_t a, uint32_t b);
