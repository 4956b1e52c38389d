#include "analyzer/timeline/traffic_table.h"

#include "analyzer/replay/sum_table.h"
#include "analyzer/support/sort.h"

/* What is given up, in turn: each row is reached by halving first the periods and then the blocks. */
static const struct {
    uint32_t periods, blocks;
    bool by_name;
} stages[] = {{32, 1024, false}, {16, 256, false}, {8, 128, false}, {8, 64, false},
              {8, 64, true},     {4, 32, true},    {2, 16, true},   {1, 1, true}};

void resolutions_init(struct resolutions *resolutions, const struct trace *trace, uint32_t slice_count)
{
    *resolutions = (struct resolutions){.first_by_name = g_new0(uint32_t, trace->tree.nodes.count)};
    g_autofree uint32_t *first_by_region = g_new0(uint32_t, trace->regions.count);
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        uint32_t *first = &first_by_region[trace->tree.nodes.items[callpath].region];
        resolutions->first_by_name[callpath] = *first = *first ?: callpath;
    }

    struct grain grain = {1, 1, false};
    *array_push(&resolutions->grains) = grain;
    for (size_t i = 0; i < G_N_ELEMENTS(stages);) {
        if (stages[i].by_name && !grain.by_name) {
            grain.by_name = true;
        } else if (slice_count > (uint64_t)grain.slices * stages[i].periods) {
            grain.slices *= 2;
        } else if (trace->processes.count > (uint64_t)grain.ranks * stages[i].blocks) {
            grain.ranks *= 2;
        } else {
            i++;
            continue;
        }
        *array_push(&resolutions->grains) = grain;
    }
}

void resolutions_free(struct resolutions *resolutions)
{
    array_free(&resolutions->grains);
    g_free(resolutions->first_by_name);
}

static inline struct flow_key key_at_level(struct flow_key key, const struct resolutions *resolutions, uint32_t level)
{
    const struct grain *grain = &resolutions->grains.items[level];
    key.sender &= ~(grain->ranks - 1);
    key.receiver &= ~(grain->ranks - 1);
    key.slice &= ~(grain->slices - 1);
    if (grain->by_name) {
        key.send_call = resolutions->first_by_name[key.send_call];
        key.receive_call = resolutions->first_by_name[key.receive_call];
    }
    return key;
}

static inline struct flow *flow_find(struct flow_table *table, struct flow_key key)
{
    uint64_t hash = id_pair(key.sender, key.receiver) * UINT64_C(0x9e3779b97f4a7c15) +
                    id_pair(key.send_call, key.receive_call) * UINT64_C(0xc2b2ae3d27d4eb4f) +
                    id_pair(key.slice, key.size) * UINT64_C(0x165667b19e3779f9);
    for (uint32_t index; (index = id_map_get(&table->flow_by_hash, hash)) != NONE; hash++)
        if (memcmp(&table->flows.items[index].key, &key, sizeof key) == 0)
            return &table->flows.items[index];
    id_map_put(&table->flow_by_hash, hash, table->flows.count);
    *array_push(&table->flows) = (struct flow){.key = key};
    return array_last(&table->flows);
}

void flow_table_add(struct flow_table *table, const struct flow *flow)
{
    struct flow *sum = flow_find(table, key_at_level(flow->key, table->resolutions, table->level));
    sum->messages += flow->messages;
    sum->bytes = sum_saturated(sum->bytes, flow->bytes);
    sum->waiting = sum_saturated(sum->waiting, flow->waiting);
    if (table->flows.count > MOST_FLOWS && table->level + 1 < table->resolutions->grains.count) {
        struct flow_table coarser = flow_table_coarsened(table, table->level + 1);
        flow_table_free(table);
        *table = coarser;
    }
}

struct flow_table flow_table_coarsened(const struct flow_table *table, uint32_t level)
{
    struct flow_table coarser = {.resolutions = table->resolutions, .level = level};
    array_reserve(&coarser.flows, table->flows.count);
    array_each (flow, &table->flows)
        flow_table_add(&coarser, flow);
    return coarser;
}

void flow_table_free(struct flow_table *table)
{
    array_free(&table->flows);
    id_map_free(&table->flow_by_hash);
}

static bool flow_before(const struct flow_key *a, const struct flow_key *b)
{
    const uint64_t left[] = {id_pair(a->sender, a->receiver), id_pair(a->slice, a->send_call),
                             id_pair(a->receive_call, a->size)};
    const uint64_t right[] = {id_pair(b->sender, b->receiver), id_pair(b->slice, b->send_call),
                              id_pair(b->receive_call, b->size)};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(left) && left[i] == right[i])
        i++;
    return left[i] < right[i];
}

void flows_sort(flow_array *flows)
{
    array_sort(flows, flow_before(&a->key, &b->key));
}
