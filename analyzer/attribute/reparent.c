#include "analyzer/attribute/reparent.h"

static uint32_t copy_below(struct subtree_mover *mover, uint32_t parent, struct call_node model)
{
    return call_tree_child(&mover->location->tree, parent, model.region, model.site,
                           mover->trace->regions.items[model.region].kind);
}

static uint32_t import_node(struct subtree_mover *mover, uint32_t location, uint32_t node)
{
    uint32_t copy = node == OUTSIDE ? OUTSIDE : id_map_get(&mover->imported, id_pair(location, node));
    if (copy == NONE) {
        struct call_node model = mover->trace->locations.items[location].tree.nodes.items[node];
        copy = copy_below(mover, import_node(mover, location, model.parent), model);
        id_map_put(&mover->imported, id_pair(location, node), copy);
    }
    return copy;
}

uint32_t subtree_import(struct subtree_mover *mover, struct moment moment)
{
    const struct timeline *timeline = &mover->trace->locations.items[moment.location].timeline;
    return import_node(mover, moment.location, timeline->entries.items[moment.position].node);
}

/* NONE unless the node is at or below `from`. */
static uint32_t move_node(struct subtree_mover *mover, uint32_t node, uint32_t from, uint32_t to)
{
    struct call_tree *tree = &mover->location->tree;
    struct call_node model = tree->nodes.items[node];
    if (node == from)
        return to;
    if (model.depth <= tree->nodes.items[from].depth)
        return NONE;
    uint32_t moved = id_map_get(&mover->moved, id_pair(to, node));
    if (moved == NONE) {
        uint32_t parent = move_node(mover, model.parent, from, to);
        if (parent == NONE)
            return NONE;
        moved = call_tree_variant(tree, copy_below(mover, parent, model), model.kind);
        id_map_put(&mover->moved, id_pair(to, node), moved);
    }
    return moved;
}

void subtree_move(struct subtree_mover *mover, uint32_t first, uint32_t end, uint32_t from, uint32_t to)
{
    for (uint32_t i = first; i < end; i++) {
        struct entry *entry = &mover->location->timeline.entries.items[i];
        uint32_t moved = move_node(mover, entry->node, from, to);
        if (moved != NONE)
            entry->node = moved;
    }
}

void subtree_mover_free(struct subtree_mover *mover)
{
    id_map_free(&mover->imported);
    id_map_free(&mover->moved);
}
