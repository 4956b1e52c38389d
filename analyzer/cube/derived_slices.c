#include <string.h>

#include "analyzer/cube/derive.h"

/* In a run so large that its locations are grouped, a call path below this share of the time is not worth the work. */
#define NEGLIGIBLE_SHARE 0.001

#define ALL_METRICS NONE

/* The cells of one metric in one group of locations, with their series. */
struct bundle {
    const struct cell *cells;
    uint32_t count;
    size_t series;
};

struct weighing {
    const struct derivation *whole;
    uint32_t slice_count, group_size, all_groups;
    ARRAY(struct bundle) bundles;
    ARRAY(int64_t) series;
    struct series_table weights; /* By metric and group, with all_groups and ALL_METRICS for their sums. */
    double *time;                /* The call path's, by slice. */
};

static void bundles_collect(struct weighing *weighing, const cell_array *cells, struct slices *slices)
{
    for (size_t first = 0, end = 0; first < cells->count; first = end) {
        const struct cell *cell = &cells->items[first];
        uint32_t group = cell->location / slices->group_size;
        while (end < cells->count && cells->items[end].metric == cell->metric &&
               cells->items[end].location / slices->group_size == group)
            end++;
        struct series_table *table = &slices->by_group[group];
        g_mutex_lock(&table->lock);
        const int64_t *series =
            series_table_find(table, cell->metric, weighing->whole->profile.callpath + 1, weighing->slice_count);
        if (series)
            *array_push(&weighing->bundles) = (struct bundle){cell, end - first, weighing->series.count};
        for (uint32_t slice = 0; series && slice < weighing->slice_count; slice++) {
            *array_push(&weighing->series) = series[slice];
            weighing->time[slice] += cell->metric == METRIC_TIME ? (double)series[slice] : 0;
        }
        g_mutex_unlock(&table->lock);
    }
}

static void weight_add(struct weighing *weighing, uint32_t metric, uint32_t group, uint32_t slice, int64_t amount)
{
    int64_t *weight = series_table_open(&weighing->weights, metric, group, weighing->slice_count) + slice;
    *weight = sum_saturated(*weight, amount);
}

/* The members of a group are taken to be alike. */
static void weigh_slice(struct weighing *weighing, struct derivation *part, uint32_t slice)
{
    const struct catalog *catalog = part->values.catalog;
    part->profile.slice = slice;
    sum_table_clear(&part->values);
    sum_table_clear(&part->added);
    array_each (bundle, &weighing->bundles) {
        int64_t each = weighing->series.items[bundle->series + slice] / bundle->count;
        for (uint32_t i = 0; each && i < bundle->count; i++)
            sum_table_row(&part->values, bundle->cells->metric)[bundle->cells[i].location] = each;
    }
    derivation_run(part, NULL);
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        const int64_t *added = part->added.rows[metric];
        int64_t all = 0;
        for (uint32_t first = 0; added && first < part->added.width; first += weighing->group_size) {
            int64_t sum = 0;
            for (size_t i = first; i < MIN(first + weighing->group_size, part->added.width); i++)
                sum = sum_saturated(sum, added[i]);
            if (sum)
                weight_add(weighing, metric, first / weighing->group_size, slice, sum);
            all = sum_saturated(all, sum);
        }
        if (all)
            weight_add(weighing, metric, weighing->all_groups, slice, all);
        if (all && metric != METRIC_CRITICAL_PATH_IMBALANCE)
            weight_add(weighing, ALL_METRICS, weighing->all_groups, slice, all);
    }
}

/* The most specific weights that there are; failing all, the call path's time. */
static void weights_choose(const struct weighing *weighing, uint32_t metric, uint32_t group, double *weights)
{
    const uint32_t keys[][2] = {{metric, group}, {metric, weighing->all_groups}, {ALL_METRICS, weighing->all_groups}};
    const int64_t *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(keys); i++)
        found = series_table_find(&weighing->weights, keys[i][0], keys[i][1], weighing->slice_count);
    for (uint32_t slice = 0; slice < weighing->slice_count; slice++)
        weights[slice] = found ? (double)found[slice] : weighing->time[slice];
}

/* A part of the critical path cannot exceed it: what a slice has too much goes to those that have room. */
static void weights_confine(const struct weighing *weighing, uint32_t group, double *weights)
{
    const int64_t *whole = NULL, *parts = weighing->whole->added.rows[METRIC_CRITICAL_PATH_IMBALANCE];
    double total = 0, all_weights = 0, placed = 0, room = 0;
    array_each (bundle, &weighing->bundles) {
        if (bundle->cells->metric != METRIC_CRITICAL_PATH || bundle->cells->location / weighing->group_size != group)
            continue;
        whole = &weighing->series.items[bundle->series];
        for (uint32_t i = 0; i < bundle->count; i++)
            total += (double)parts[bundle->cells[i].location];
    }
    if (!whole)
        return;
    for (uint32_t slice = 0; slice < weighing->slice_count; slice++)
        all_weights += weights[slice];
    for (uint32_t slice = 0; slice < weighing->slice_count; slice++) {
        weights[slice] = MIN(total * weights[slice] / MAX(all_weights, 1), (double)whole[slice]);
        placed += weights[slice];
        room += (double)whole[slice] - weights[slice];
    }
    for (uint32_t slice = 0; placed < total && slice < weighing->slice_count; slice++)
        weights[slice] += (total - placed) * ((double)whole[slice] - weights[slice]) / MAX(room, 1);
}

/* The critical path has all of its time already. */
static uint32_t next_above(const struct catalog *catalog, uint32_t metric)
{
    return metric == METRIC_CRITICAL_PATH_IMBALANCE ? NONE : catalog_summing_parent(catalog, metric);
}

static void group_slice(const struct weighing *weighing, uint32_t metric, uint32_t first, struct slices *slices)
{
    const struct sum_table *added = &weighing->whole->added;
    uint32_t count = weighing->slice_count;
    g_autofree double *weights = g_new(double, count);
    g_autofree int64_t *parts = g_new0(int64_t, 2 * count);
    int64_t *in_group = parts + count;
    bool has_any = false;
    weights_choose(weighing, metric, first / weighing->group_size, weights);
    if (metric == METRIC_CRITICAL_PATH_IMBALANCE)
        weights_confine(weighing, first / weighing->group_size, weights);
    for (uint32_t location = first; location < MIN(first + weighing->group_size, added->width); location++) {
        if (!added->rows[metric][location])
            continue;
        has_any = true;
        series_apportion(parts, added->rows[metric][location], weights, count);
        series_add(in_group, parts, count);
        for (uint32_t above = metric; above != NONE; above = next_above(added->catalog, above))
            slices_add_to_location(slices, above, location, parts);
    }
    for (uint32_t above = metric; has_any && above != NONE; above = next_above(added->catalog, above))
        slices_add_to_callpath(slices, above, weighing->whole->profile.callpath + 1, first, in_group);
}

void derivation_slice(const struct derivation *derivation, const cell_array *cells, struct slices *slices)
{
    size_t metric_count = derivation->added.catalog->metrics.count, first = 0;
    while (first < metric_count && !derivation->added.rows[first])
        first++;
    if (first == metric_count || !slices->group_count)
        return;
    g_autofree double *time = g_new0(double, slices->slicing.count);
    struct weighing weighing = {derivation, slices->slicing.count, slices->group_size, slices->group_count,
                                .time = time};
    bundles_collect(&weighing, cells, slices);
    double all_time = 0;
    for (uint32_t slice = 0; slice < weighing.slice_count; slice++)
        all_time += time[slice];
    bool matters =
        slices->group_size == 1 || all_time >= NEGLIGIBLE_SHARE * (double)derivation->cube->totals[METRIC_TIME];
    struct derivation part = *derivation;
    part.values = sum_table_new(part.values.catalog, part.values.width, NULL);
    part.added = sum_table_new(part.values.catalog, part.values.width, NULL);
    for (uint32_t slice = 0; matters && slice < weighing.slice_count; slice++)
        if (time[slice] > 0)
            weigh_slice(&weighing, &part, slice);
    sum_table_free(&part.values);
    sum_table_free(&part.added);
    for (uint32_t metric = first; metric < metric_count; metric++)
        for (uint32_t location = 0; derivation->added.rows[metric] && location < derivation->added.width;
             location += slices->group_size)
            group_slice(&weighing, metric, location, slices);
    array_free(&weighing.bundles);
    array_free(&weighing.series);
    series_table_free(&weighing.weights);
}
