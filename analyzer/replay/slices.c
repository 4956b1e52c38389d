#include "analyzer/replay/slices.h"

#include <string.h>

/* The table by call path is kept to about this many values, which are some 15 MB of cube.json. */
enum { MOST_VALUES = 2000000, METRICS_PER_CALLPATH = 8, MOST_GROUPS = 64 };

static uint32_t choose_group_size(const struct trace *trace, uint32_t slice_count)
{
    uint64_t most_nodes = 0, locations = trace->locations.count, size = 1;
    array_each (location, &trace->locations)
        most_nodes = MAX(most_nodes, location->facts.frames);
    for (; size < locations; size *= 2) {
        uint64_t rows = (locations + size - 1) / size * MIN(trace->tree.nodes.count, size * most_nodes);
        if (rows * METRICS_PER_CALLPATH * slice_count <= MOST_VALUES && locations <= size * MOST_GROUPS)
            break;
    }
    return MIN(size, locations);
}

void slices_init(struct slices *slices, int wanted, const struct trace *trace, const struct network *network,
                 GPtrArray *warnings)
{
    *slices = (struct slices){0};
    if (wanted == SLICES_BY_ITERATIONS) {
        slices->process_count = trace->processes.count;
        slices->by_process = g_new0(struct slicing, slices->process_count);
        slices->slicing = slicing_by_iterations(trace, network, slices->by_process, &slices->iterations_per_slice);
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
    g_assert(slices->group_size > 0);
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

void slices_add_to_callpath(struct slices *slices, uint32_t metric, uint32_t callpath, uint32_t location,
                            const int64_t *series)
{
    series_table_add(&slices->by_group[location / slices->group_size], metric, callpath, series, slices->slicing.count);
}

void slices_add_to_location(struct slices *slices, uint32_t metric, uint32_t location, const int64_t *series)
{
    series_table_add(&slices->by_location[location], metric, 0, series, slices->slicing.count);
}

/* A row is its table's index, its key and its values. */
static void tables_gather(struct series_table *tables, uint32_t table_count, uint32_t count,
                          const struct network *network)
{
    ARRAY(int64_t) rows = {0};
    for (uint32_t index = 0; !network_leads(network) && index < table_count; index++) {
        for (size_t row = 0; row < tables[index].keys.count; row++) {
            *array_push(&rows) = index;
            *array_push(&rows) = (int64_t)tables[index].keys.items[row];
            for (uint32_t slice = 0; slice < count; slice++)
                *array_push(&rows) = tables[index].values.items[row * count + slice];
        }
        series_table_free(&tables[index]);
    }
    network_gather(network, &rows);
    for (size_t i = 0; i < rows.count; i += 2 + count)
        series_table_add(&tables[rows.items[i]], rows.items[i + 1] >> 32, (uint32_t)rows.items[i + 1],
                         rows.items + i + 2, count);
    array_free(&rows);
}

void slices_gather(struct slices *slices, const struct network *network)
{
    tables_gather(slices->by_group, slices->group_count, slices->slicing.count, network);
    tables_gather(slices->by_location, slices->location_count, slices->slicing.count, network);
}

void slices_sum(const struct slices *slices, uint32_t metric, uint32_t callpath, double *sums)
{
    for (uint32_t group = 0; group < slices->group_count; group++) {
        const int64_t *series = series_table_find(&slices->by_group[group], metric, callpath, slices->slicing.count);
        for (uint32_t slice = 0; series && slice < slices->slicing.count; slice++)
            sums[slice] += (double)series[slice];
    }
}
