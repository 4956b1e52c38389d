#include "analyzer/model/call_tree.h"

/* Sets a callee's number apart from a bare region's. */
#define HAS_SITE (UINT32_C(1) << 31)

void call_tree_init(struct call_tree *tree)
{
    *tree = (struct call_tree){0};
    *array_push(&tree->nodes) = (struct call_node){.site = NONE, .kind = NONE, .pool = NONE};
}

void call_tree_free(struct call_tree *tree)
{
    array_free(&tree->nodes);
    array_free(&tree->pools);
    array_free(&tree->shares);
    id_map_free(&tree->callees);
    id_map_free(&tree->children);
    id_map_free(&tree->variants);
}

static uint32_t callee_number(struct call_tree *tree, uint32_t region, uint32_t site)
{
    if (site == NONE)
        return region;
    uint32_t number = id_map_get(&tree->callees, id_pair(region, site));
    if (number == NONE) {
        number = HAS_SITE | tree->callees.count;
        id_map_put(&tree->callees, id_pair(region, site), number);
    }
    return number;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region, uint32_t site, uint32_t kind)
{
    uint64_t key = id_pair(parent, callee_number(tree, region, site));
    uint32_t child = id_map_get(&tree->children, key);
    if (child == NONE) {
        child = tree->nodes.count;
        uint32_t depth = tree->nodes.items[parent].depth + 1;
        *array_push(&tree->nodes) = (struct call_node){
            .parent = parent, .depth = depth, .region = region, .site = site, .kind = kind, .pool = NONE};
        id_map_put(&tree->children, key, child);
    }
    return child;
}

uint32_t call_tree_variant(struct call_tree *tree, uint32_t node, uint32_t kind)
{
    struct call_node copy = tree->nodes.items[node];
    if (copy.kind == kind || node == OUTSIDE)
        return node;
    uint32_t variant = id_map_get(&tree->variants, id_pair(node, kind));
    if (variant == NONE) {
        variant = tree->nodes.count;
        copy.kind = kind;
        *array_push(&tree->nodes) = copy;
        id_map_put(&tree->variants, id_pair(node, kind), variant);
    }
    return variant;
}

uint32_t call_tree_add_pool(struct call_tree *tree, uint32_t frame)
{
    struct call_node copy = tree->nodes.items[frame];
    copy.pool = tree->pools.count;
    *array_push(&tree->pools) = (struct pool){.node = tree->nodes.count};
    *array_push(&tree->nodes) = copy;
    return tree->nodes.count - 1;
}

uint32_t call_tree_common_ancestor(const struct call_tree *tree, uint32_t a, uint32_t b)
{
    const struct call_node *nodes = tree->nodes.items;
    while (a != b) {
        if (nodes[a].depth > nodes[b].depth)
            a = nodes[a].parent;
        else
            b = nodes[b].parent;
    }
    return a;
}
