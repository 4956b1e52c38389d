#include "analyzer/predict/stays.h"

/* For time that is divided among nodes of a tree. NULL if no lane changes any of them. */
static struct node_change *change_make(struct node_changes *changes, const struct call_tree *tree,
                                       const struct portion *shares, uint32_t share_count, uint32_t samples)
{
    const struct scenarios *scenarios = changes->scenarios;
    g_autofree struct node_change *change =
        g_malloc0(sizeof *change + scenarios->balanced.count * sizeof *change->shared);
    bool has_effect = false;
    for (const struct portion *share = shares; share < shares + share_count; share++) {
        uint32_t callpath = tree->nodes.items[share->node].callpath;
        const double *factors = scenarios->factors[callpath];
        double weight = (double)share->samples / samples;
        for (unsigned lane = 0; lane < scenarios->count; lane++) {
            change->growth[lane] += weight * (factors[lane] - 1);
            has_effect |= factors[lane] != 1;
        }
        for (uint32_t balance = 0; balance < scenarios->balanced.count; balance++) {
            lane_set lanes = scenarios->balanced.items[balance];
            if (!lanes || !scenarios->input->balances.items[balance].is_shared[callpath])
                continue;
            struct shared_part *part = change->shared;
            while (part < change->shared + change->shared_count && part->balance != balance)
                part++;
            change->shared_count += part == change->shared + change->shared_count;
            part->balance = balance;
            for (unsigned lane = 0; lane < scenarios->count; lane++)
                part->weights[lane] += lanes >> lane & 1 ? weight * factors[lane] : 0;
        }
    }
    if (!has_effect && !change->shared_count)
        return NULL;
    g_ptr_array_add(changes->all, g_memdup2(change, sizeof *change + change->shared_count * sizeof *change->shared));
    return changes->all->pdata[changes->all->len - 1];
}

struct node_changes node_changes_new(const struct scenarios *scenarios)
{
    const struct call_tree *tree = &scenarios->input->trace->tree;
    struct node_changes changes = {scenarios, g_new0(struct node_change *, tree->nodes.count),
                                   g_malloc0_n(scenarios->balanced.count, sizeof *changes.insertion_weights),
                                   g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t callpath = OUTSIDE + 1; callpath < tree->nodes.count; callpath++)
        changes.by_callpath[callpath] = change_make(&changes, tree, &(struct portion){callpath, 1}, 1, 1);
    /* A share that is inserted runs as fast as the outermost of the work does. */
    for (size_t balance = 0; balance < scenarios->balanced.count; balance++) {
        const uint8_t *is_shared = scenarios->input->balances.items[balance].is_shared;
        size_t outermost = (const uint8_t *)memchr(is_shared, true, tree->nodes.count) - is_shared;
        for (unsigned lane = 0; lane < scenarios->count; lane++)
            if (scenarios->balanced.items[balance] >> lane & 1)
                changes.insertion_weights[balance][lane] = scenarios->factors[outermost][lane];
    }
    return changes;
}

void node_changes_free(struct node_changes *changes)
{
    g_free(changes->by_callpath);
    g_free(changes->insertion_weights);
    g_ptr_array_unref(changes->all);
}

void stays_init(struct stays *stays, struct node_changes *changes, uint32_t location)
{
    const struct scenarios *scenarios = changes->scenarios;
    const struct prediction_input *input = scenarios->input;
    const struct call_tree *tree = &input->trace->locations.items[location].tree;
    *stays = (struct stays){input->trace->locations.items[location].timeline.entries.items,
                            g_new0(const struct node_change *, tree->nodes.count),
                            g_new0(const struct piece *, scenarios->balanced.count),
                            .first_working = input->graph->locations[location].first_working,
                            .last_working = input->graph->locations[location].last_working};
    bool has_cores = false;
    for (unsigned lane = 0; lane < scenarios->count; lane++)
        has_cores |= scenarios->has_cores[lane] != 0;
    stays->stalls = stall_cursor_new(&input->graph->locations[location].stalls, has_cores);
    stays->has_cores = scenarios->has_cores;
    /* The fork of a parallel region has the region's call path, and yet is not its work. */
    array_each (node, &tree->nodes) {
        uint32_t kind = input->trace->tree.nodes.items[node->callpath].kind;
        if (node->kind == kind || (kind_is_transfer(node->kind) && kind_is_transfer(kind)))
            stays->changes[node - tree->nodes.items] = changes->by_callpath[node->callpath];
    }
    array_each (pool, &tree->pools)
        if (pool->share_count)
            stays->changes[pool->node] =
                change_make(changes, tree, tree->shares.items + pool->first_share, pool->share_count, pool->samples);
    for (size_t balance = 0; balance < scenarios->balanced.count; balance++) {
        const struct location_balance *own = &input->balances.items[balance].locations[location];
        stays->pieces[balance] = own->pieces.items;
        for (size_t i = 0; scenarios->balanced.items[balance] && i < own->insertions.count; i++)
            *array_push(&stays->insertions) =
                (struct lane_insertion){own->insertions.items[i], changes->insertion_weights[balance]};
    }
    *array_push(&stays->insertions) = (struct lane_insertion){.insertion.position = NONE};
    array_sort(&stays->insertions, a->insertion.position < b->insertion.position);
    stays->next_insertion = stays->insertions.items;
    stays->next_insertion_position = stays->next_insertion->insertion.position;
}

void stay_remove_stall(struct stays *stays, uint32_t position)
{
    double time = (double)stall_cursor_take(&stays->stalls, position);
    const struct node_change *change = stays->changes[stays->entries[position].node];
    for (unsigned lane = 0; time > 0 && lane < MOST_LANES; lane++) {
        double factor = 1 + (change ? change->growth[lane] : 0);
        for (uint32_t i = 0; change && i < change->shared_count; i++)
            factor += stays->pieces[change->shared[i].balance]->growth * change->shared[i].weights[lane];
        stays->shifts[lane] -= time * factor * stays->has_cores[lane];
    }
}

void stays_free(struct stays *stays)
{
    g_free(stays->changes);
    g_free(stays->pieces);
    array_free(&stays->insertions);
}
