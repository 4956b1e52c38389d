#include "analyzer/result/children.h"

/* Call this for the last node first. */
static void link_node(struct forest *forest, uint32_t node, uint32_t parent)
{
    uint32_t *first = parent == NONE ? &forest->first_root : &forest->nodes[parent].first_child;
    forest->nodes[node].parent = parent;
    forest->nodes[node].next_sibling = *first;
    *first = node;
}

static struct forest forest_new(size_t count)
{
    struct forest forest = {g_new0(struct forest_node, count), NONE};
    for (size_t i = 0; i < count; i++)
        forest.nodes[i].first_child = NONE;
    return forest;
}

struct forest forest_of_metrics(const struct result *result)
{
    struct forest forest = forest_new(result->metrics.count);
    for (uint32_t i = result->metrics.count; i--;)
        link_node(&forest, i, result->metrics.items[i].parent);
    return forest;
}

struct forest forest_of_callpaths(const struct result *result)
{
    struct forest forest = forest_new(result->callpaths.count);
    for (uint32_t i = result->callpaths.count; i--;)
        link_node(&forest, i, result->callpaths.items[i].parent);
    return forest;
}

void forest_free(struct forest *forest)
{
    g_clear_pointer(&forest->nodes, g_free);
}

uint32_t forest_next(const struct forest *forest, uint32_t node, uint32_t *left)
{
    *left = 0;
    if (forest->nodes[node].first_child != NONE)
        return forest->nodes[node].first_child;
    for (; node != NONE; node = forest->nodes[node].parent) {
        ++*left;
        if (forest->nodes[node].next_sibling != NONE)
            return forest->nodes[node].next_sibling;
    }
    return NONE;
}
