#include "analyzer/attribute/reparent.h"

static uint32_t copy_below(struct grafter *grafter, uint32_t parent, struct call_node model)
{
    return call_tree_child(&grafter->location->tree, parent, model.region, model.site,
                           grafter->trace->regions.items[model.region].kind);
}

static uint32_t import_node(struct grafter *grafter, uint32_t location, uint32_t node)
{
    uint32_t copy = node == OUTSIDE ? OUTSIDE : id_map_get(&grafter->imported, id_pair(location, node));
    if (copy == NONE) {
        struct call_node model = grafter->trace->locations.items[location].tree.nodes.items[node];
        copy = copy_below(grafter, import_node(grafter, location, model.parent), model);
        id_map_put(&grafter->imported, id_pair(location, node), copy);
    }
    return copy;
}

uint32_t grafter_import(struct grafter *grafter, struct moment moment)
{
    const struct timeline *timeline = &grafter->trace->locations.items[moment.location].timeline;
    return import_node(grafter, moment.location, timeline->entries.items[moment.position].node);
}

/* NONE unless the node is at or below `from`. */
static uint32_t move_node(struct grafter *grafter, uint32_t node, uint32_t from, uint32_t to)
{
    struct call_tree *tree = &grafter->location->tree;
    struct call_node model = tree->nodes.items[node];
    if (node == from)
        return to;
    if (model.depth <= tree->nodes.items[from].depth)
        return NONE;
    uint32_t moved = id_map_get(&grafter->moved, id_pair(to, node));
    if (moved == NONE) {
        uint32_t parent = move_node(grafter, model.parent, from, to);
        if (parent == NONE)
            return NONE;
        moved = call_tree_variant(tree, copy_below(grafter, parent, model), model.kind);
        id_map_put(&grafter->moved, id_pair(to, node), moved);
    }
    return moved;
}

void grafter_move(struct grafter *grafter, uint32_t first, uint32_t end, uint32_t from, uint32_t to)
{
    for (uint32_t i = first; i < end; i++) {
        struct entry *entry = &grafter->location->timeline.entries.items[i];
        uint32_t moved = move_node(grafter, entry->node, from, to);
        if (moved != NONE)
            entry->node = moved;
    }
}

void grafter_free(struct grafter *grafter)
{
    id_map_free(&grafter->imported);
    id_map_free(&grafter->moved);
}
