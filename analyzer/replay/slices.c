#include "analyzer/replay/slices.h"

#include <string.h>

/* The table by call path is kept to about this many values, which are some 15 MB of cube.json. */
enum { MOST_VALUES = 2000000, METRICS_PER_CALLPATH = 8 };

static uint32_t choose_group_size(const struct trace *trace, uint32_t slice_count)
{
    uint64_t most_nodes = 0, locations = trace->locations.count, size = 1;
    array_each (location, &trace->locations)
        most_nodes = MAX(most_nodes, location->tree.nodes.count - location->tree.pools.count);
    for (; size < locations; size *= 2) {
        uint64_t rows = (locations + size - 1) / size * MIN(trace->tree.nodes.count, size * most_nodes);
        if (rows * METRICS_PER_CALLPATH * slice_count <= MOST_VALUES)
            break;
    }
    return MIN(size, locations);
}

void slices_init(struct slices *slices, int wanted, const struct trace *trace, GPtrArray *warnings)
{
    *slices = (struct slices){0};
    if (wanted == SLICES_BY_ITERATIONS) {
        slices->process_count = trace->processes.count;
        slices->by_process = g_new0(struct slicing, slices->process_count);
        slices->slicing = slicing_by_iterations(trace, slices->by_process, &slices->iterations_per_slice);
        if (!slices->slicing.count)
            warn(warnings, "the trace marks no iterations, so its slices are of equal length; call "
                           "tracerec_iteration() in each step");
        wanted = DEFAULT_SLICES;
    }
    if (!slices->slicing.count)
        slices->slicing = slicing_even(trace, wanted);
    if (slices->slicing.count == 1)
        return;
    slices->location_count = trace->locations.count;
    slices->group_size = choose_group_size(trace, slices->slicing.count);
    slices->group_count = (slices->location_count + slices->group_size - 1) / slices->group_size;
    slices->by_group = g_new0(struct series_table, slices->group_count);
    slices->by_location = g_new0(struct series_table, slices->location_count);
}

void series_table_free(struct series_table *table)
{
    id_map_free(&table->row_by_key);
    array_free(&table->keys);
    array_free(&table->values);
}

void slices_free(struct slices *slices)
{
    for (uint32_t group = 0; group < slices->group_count; group++)
        series_table_free(&slices->by_group[group]);
    for (uint32_t location = 0; location < slices->location_count; location++)
        series_table_free(&slices->by_location[location]);
    for (uint32_t rank = 0; rank < slices->process_count; rank++)
        g_free(slices->by_process[rank].bounds);
    g_free(slices->by_process);
    g_free(slices->by_group);
    g_free(slices->by_location);
    g_free(slices->slicing.bounds);
}

int64_t *series_table_open(struct series_table *table, uint32_t metric, uint32_t column, uint32_t count)
{
    int64_t *series = series_table_find(table, metric, column, count);
    if (series)
        return series;
    id_map_put(&table->row_by_key, id_pair(metric, column), table->keys.count);
    *array_push(&table->keys) = id_pair(metric, column);
    array_reserve(&table->values, table->values.count + count);
    table->values.count += count;
    return memset(table->values.items + table->values.count - count, 0, count * sizeof *series);
}

static void series_table_add(struct series_table *table, uint32_t metric, uint32_t column, const int64_t *series,
                             uint32_t count)
{
    g_mutex_lock(&table->lock);
    series_add(series_table_open(table, metric, column, count), series, count);
    g_mutex_unlock(&table->lock);
}

void slices_add(struct slices *slices, uint32_t metric, uint32_t callpath, uint32_t location, const int64_t *series)
{
    series_table_add(&slices->by_group[location / slices->group_size], metric, callpath, series, slices->slicing.count);
    series_table_add(&slices->by_location[location], metric, 0, series, slices->slicing.count);
}

void slices_sum(const struct slices *slices, uint32_t metric, uint32_t callpath, double *sums)
{
    for (uint32_t group = 0; group < slices->group_count; group++) {
        const int64_t *series = series_table_find(&slices->by_group[group], metric, callpath, slices->slicing.count);
        for (uint32_t slice = 0; series && slice < slices->slicing.count; slice++)
            sums[slice] += (double)series[slice];
    }
}
