#include "analyzer/replay/sample_shares.h"

/* What comes about while time passes. A visit, and what a pattern counts at one, belong to the frame itself. */
static bool is_divided(const struct catalog *catalog, uint32_t metric)
{
    return catalog->metrics.items[metric].part_of_time || catalog->metrics.items[metric].is_counter ||
           metric == METRIC_CRITICAL_PATH || metric == METRIC_CORE_WAIT;
}

static void pool_divide(struct sum_table *table, const struct call_tree *tree, const struct pool *pool, uint32_t metric,
                        const struct trace *trace)
{
    double weights[MAX_SLICES];
    int64_t parts[MAX_SLICES];
    uint32_t slices = table->series ? table->cursor.slicing->count : 0;
    int64_t total = table->rows[metric][pool->node], given = 0;
    for (uint32_t slice = 0; slice < slices; slice++)
        weights[slice] = (double)table->series[metric][pool->node][slice];
    table->rows[metric][pool->node] = 0;
    for (uint32_t i = 0, samples = 0; i < pool->share_count; i++) {
        const struct portion *share = &tree->shares.items[pool->first_share + i];
        samples += share->samples;
        int64_t part = (int64_t)((__int128)total * samples / pool->samples) - given;
        given += part;
        series_apportion(parts, part, weights, slices);
        uint32_t kind = tree->nodes.items[share->node].kind;
        if (kind == METRIC_COMP || !catalog_is_within(table->catalog, metric, METRIC_COMP))
            sum_table_add_series(table, metric, share->node, part, parts);
        else if (metric == METRIC_COMP)
            sum_table_add_series(table, kind, share->node, part, parts);
        uint32_t region = metric == METRIC_COMP ? tree->nodes.items[share->node].region : NONE;
        if (region == trace->off_cpu_region || region == trace->sleep_region)
            sum_table_add_series(table, METRIC_OFF_CPU, share->node, part, parts);
        if (region == trace->sleep_region)
            sum_table_add_series(table, METRIC_SLEEP, share->node, part, parts);
    }
}

void shares_divide(struct sum_table *table, const struct call_tree *tree, const struct trace *trace)
{
    for (uint32_t metric = 0; tree->pools.count && metric < table->catalog->metrics.count; metric++)
        if (table->rows[metric] && is_divided(table->catalog, metric))
            array_each (pool, &tree->pools)
                if (pool->share_count && table->rows[metric][pool->node])
                    pool_divide(table, tree, pool, metric, trace);
}
