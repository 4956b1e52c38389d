#include "analyzer/attribute/bursts.h"

static enum region_role node_role(const struct trace *trace, const struct location *location, uint32_t node)
{
    return trace->regions.items[location->tree.nodes.items[node].region].role;
}

/* An MPI program's own node is its time before MPI_Init and after MPI_Finalize, which is no part of the working phase.
 */
bool bursts_are_sampled_at(const struct trace *trace, const struct location *location, uint32_t node)
{
    return location->tree.nodes.items[node].kind == METRIC_COMP &&
           (trace->world == NONE || node_role(trace, location, node) != ROLE_PROGRAM);
}

static bool is_in_place(const struct trace *trace, const struct location *location, uint32_t node)
{
    for (; node != OUTSIDE; node = location->tree.nodes.items[node].parent)
        if (node_role(trace, location, node) == ROLE_PLACEHOLDER)
            return false;
    return true;
}

/* Returns NONE if the time between calls cannot lie at such a node. */
static uint32_t sampled_node_resolve(const struct trace *trace, struct location *location, uint32_t node)
{
    struct call_node sampled = location->tree.nodes.items[node];
    enum base_metric kind = trace->regions.items[sampled.region].kind;
    bool counts = kind == METRIC_COMP || (kind == METRIC_DEVICE_RUNTIME && trace->run.unrecorded_gpu);
    return counts && is_in_place(trace, location, node)
               ? call_tree_child(&location->tree, sampled.parent, sampled.region, sampled.site, kind)
               : NONE;
}

void bursts_extract_samples(const struct trace *trace, struct location *location)
{
    struct entry *entries = location->timeline.entries.items;
    size_t kept = 0;
    array_each (sample, &location->samples) {
        struct entry *entry = &entries[sample->position];
        uint32_t sampled = entry->node;
        bool is_sample = location->tree.nodes.items[sampled].kind == METRIC_SAMPLES;
        if (is_sample)
            entry->node = entry[-1].node;
        entry->kind = ENTRY_MARK;
        if (!is_sample || !bursts_are_sampled_at(trace, location, entry->node))
            continue;
        sample->node = sampled_node_resolve(trace, location, sampled);
        if (sample->node != NONE)
            location->samples.items[kept++] = *sample;
    }
    location->samples.count = kept;
}

uint32_t *bursts_extract_sleepers(const struct trace *trace, struct location *location)
{
    uint32_t *sleepers = g_new(uint32_t, location->off_cpu.count);
    for (size_t i = 0; i < location->off_cpu.count; i++) {
        struct entry *entry = &location->timeline.entries.items[location->off_cpu.items[i]];
        uint32_t node = entry->node;
        sleepers[i] = NONE;
        if (location->tree.nodes.items[node].kind != METRIC_SAMPLES)
            continue;
        entry->node = entry[1].node;
        while (node != OUTSIDE && node_role(trace, location, node) == ROLE_LOOP)
            node = location->tree.nodes.items[node].parent;
        if (node != OUTSIDE)
            sleepers[i] = sampled_node_resolve(trace, location, node);
    }
    return sleepers;
}

void bursts_grade_nodes(struct location *location, const bool *is_visited, size_t count)
{
    struct call_node *nodes = location->tree.nodes.items;
    for (size_t node = OUTSIDE + 1; node < location->tree.nodes.count; node++)
        nodes[node].grade = NODE_UNUSED;
    array_each (share, &location->tree.shares)
        nodes[share->node].grade = NODE_SAMPLED;
    array_each (sample, &location->samples)
        nodes[sample->node].grade = NODE_SAMPLED;
    array_each (pool, &location->tree.pools)
        nodes[pool->node].grade = NODE_EXACT;
    for (size_t node = 0; node < count; node++)
        if (is_visited[node])
            nodes[node].grade = NODE_EXACT;
    for (size_t node = location->tree.nodes.count; node-- > OUTSIDE + 1;)
        nodes[nodes[node].parent].grade = MIN(nodes[nodes[node].parent].grade, nodes[node].grade);
}
