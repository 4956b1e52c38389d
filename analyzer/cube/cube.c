#include "analyzer/cube/cube.h"

#include <stdatomic.h>
#include <string.h>

#include "analyzer/cube/derive.h"
#include "analyzer/replay/severities.h"

struct building {
    struct cube *cube;
    const struct trace *trace;
    const struct catalog *catalog;
    atomic_bool *clamped, *exceeded; /* By metric. */
    struct first_failure failure;
};

void cube_init(struct cube *cube, const struct trace *trace, const struct catalog *catalog)
{
    *cube = (struct cube){.callpath_count = trace->tree.nodes.count,
                          .callpaths = g_new0(cell_array, trace->tree.nodes.count),
                          .totals = g_new0(int64_t, catalog->metrics.count),
                          .compute_totals = g_new0(int64_t, catalog->metrics.count)};
}

void cube_collect(struct cube *cube, struct exchange *exchange)
{
    packet_array packets = exchange_collect(exchange, COLLECTOR);
    array_each (packet, &packets) {
        packet_each (const struct severity, severity, packet)
            *array_push(&cube->callpaths[severity->callpath]) =
                (struct cell){severity->metric, packet->from, severity->value};
        array_free(&packet->bytes);
    }
    packets_free(&packets);
}

static void cube_sum_totals(struct cube *cube, const struct trace *trace, const struct catalog *catalog)
{
    memset(cube->totals, 0, catalog->metrics.count * sizeof *cube->totals);
    memset(cube->compute_totals, 0, catalog->metrics.count * sizeof *cube->totals);
    for (size_t callpath = 0; callpath < cube->callpath_count; callpath++) {
        array_each (cell, &cube->callpaths[callpath]) {
            cube->totals[cell->metric] = sum_saturated(cube->totals[cell->metric], cell->value);
            if (trace->tree.nodes.items[callpath].kind == METRIC_COMP)
                cube->compute_totals[cell->metric] = sum_saturated(cube->compute_totals[cell->metric], cell->value);
        }
    }
}

/* An amount that a module adds below another module's metric is not part of any sum, and could exceed it. */
static void clamp_to_parents(struct building *building, struct sum_table *table)
{
    const struct catalog *catalog = building->catalog;
    for (uint32_t index = 0; index < catalog->metrics.count; index++) {
        const struct metric *metric = &catalog->metrics.items[index];
        if (!table->rows[index] || metric->parent == NONE || !metric->module)
            continue;
        const int64_t *parent = sum_table_row(table, metric->parent);
        for (size_t location = 0; location < table->width; location++) {
            if (table->rows[index][location] > parent[location]) {
                table->rows[index][location] = parent[location];
                building->clamped[index] = true;
                /* Intervals lie within their parents', and exceed them only by rounding when samples divide them. */
                if (!metric->part_of_time)
                    building->exceeded[index] = true;
            }
        }
    }
}

/* The series of a metric that was cut down keep their shape. */
static void series_refit(struct series_table *table, uint32_t metric, uint32_t column, int64_t total, uint32_t count)
{
    int64_t *series = series_table_find(table, metric, column, count);
    g_autofree double *weights = g_new(double, count);
    for (uint32_t slice = 0; series && slice < count; slice++)
        weights[slice] = (double)series[slice];
    if (series)
        series_apportion(series, total, weights, count);
}

static void slices_refit(struct cube *cube, uint32_t metric)
{
    struct slices *slices = &cube->slices;
    g_autofree int64_t *by_location = g_new0(int64_t, slices->location_count);
    for (uint32_t callpath = 0; slices->group_count && callpath < cube->callpath_count; callpath++) {
        g_autofree int64_t *by_group = g_new0(int64_t, slices->group_count);
        cell_array row = cube_row(cube, metric, callpath);
        array_each (cell, &row) {
            series_add(&by_location[cell->location], &cell->value, 1);
            series_add(&by_group[cell->location / slices->group_size], &cell->value, 1);
        }
        for (uint32_t group = 0; group < slices->group_count; group++)
            series_refit(&slices->by_group[group], metric, callpath, by_group[group], slices->slicing.count);
    }
    for (uint32_t location = 0; location < slices->location_count; location++)
        series_refit(&slices->by_location[location], metric, 0, by_location[location], slices->slicing.count);
}

static void cells_assign(cell_array *cells, const struct sum_table *table)
{
    cells->count = 0;
    for (uint32_t metric = 0; metric < table->catalog->metrics.count; metric++)
        for (uint32_t location = 0; table->rows[metric] && location < table->width; location++)
            if (table->rows[metric][location])
                *array_push(cells) = (struct cell){metric, location, table->rows[metric][location]};
}

static void finish_callpath(uint32_t index, void *context)
{
    struct building *building = context;
    const struct trace *trace = building->trace;
    const struct call_node *node = &trace->tree.nodes.items[index + 1];
    cell_array *cells = &building->cube->callpaths[index + 1];
    g_autofree bool *ran = g_new0(bool, trace->locations.count);
    struct derivation derivation = {
        building->cube,
        trace,
        {sizeof(patan_profile), index, trace->regions.items[node->region].name, node->in_team, ran, PATAN_NONE},
        sum_table_new(building->catalog, trace->locations.count, NULL),
        sum_table_new(building->catalog, trace->locations.count, NULL)};
    array_each (cell, cells) {
        const patan_location *location = &trace->locations.items[cell->location].info;
        sum_table_add(&derivation.values, cell->metric, cell->location, cell->value);
        ran[cell->location] |= cell->metric == METRIC_EXECUTION;
        derivation.profile.threaded |=
            cell->metric == METRIC_COMP && location->thread > 0 && location->kind == PATAN_THREAD;
    }
    cells_assign(cells, &derivation.values);
    GError *error = NULL;
    derivation_run(&derivation, &error);
    first_failure_note(&building->failure, index, error);
    derivation_slice(&derivation, cells, &building->cube->slices);
    clamp_to_parents(building, &derivation.values);
    cells_assign(cells, &derivation.values);
    sum_table_free(&derivation.values);
    sum_table_free(&derivation.added);
}

bool cube_finish(struct cube *cube, const struct trace *trace, const struct catalog *catalog, struct exchange *exchange,
                 GPtrArray *warnings, GError **error)
{
    g_autofree atomic_bool *clamped = g_new0(atomic_bool, catalog->metrics.count);
    g_autofree atomic_bool *exceeded = g_new0(atomic_bool, catalog->metrics.count);
    struct building building = {
        .cube = cube, .trace = trace, .catalog = catalog, .clamped = clamped, .exceeded = exceeded};
    cube_sum_totals(cube, trace, catalog);
    parallel_for(exchange->threads, cube->callpath_count - 1, finish_callpath, &building);
    cube_sum_totals(cube, trace, catalog);

    array_each (metric, &catalog->metrics) {
        if (clamped[metric - catalog->metrics.items])
            slices_refit(cube, metric - catalog->metrics.items);
        if (exceeded[metric - catalog->metrics.items])
            warn(warnings, "metric '%s' exceeded its parent '%s' and was cut down to it; give it another parent",
                 metric->declared.id, catalog->metrics.items[metric->parent].declared.id);
    }
    return first_failure_report(&building.failure, error);
}

void cube_free(struct cube *cube)
{
    for (size_t callpath = 0; callpath < cube->callpath_count; callpath++)
        array_free(&cube->callpaths[callpath]);
    slices_free(&cube->slices);
    g_free(cube->callpaths);
    g_free(cube->totals);
    g_free(cube->compute_totals);
}

cell_array cube_row(const struct cube *cube, uint32_t metric, uint32_t callpath)
{
    const cell_array *cells = &cube->callpaths[callpath];
    size_t first = array_count_leading(cell, cells, cell->metric < metric);
    bool has_any = first < cells->count && cells->items[first].metric == metric;
    size_t count = has_any ? array_count_leading(cell, cells, cell->metric <= metric) - first : 0;
    return (cell_array){.items = count ? cells->items + first : NULL, .count = count};
}

void cube_add_row(const struct cube *cube, uint32_t metric, uint32_t callpath, int64_t *sums)
{
    cell_array row = cube_row(cube, metric, callpath);
    array_each (cell, &row)
        sums[cell->location] = sum_saturated(sums[cell->location], cell->value);
}

cell_array cube_rows_sum(const struct cube *cube, uint32_t metric, const uint32_t *callpaths, size_t count,
                         size_t location_count)
{
    g_autofree int64_t *sums = g_new0(int64_t, location_count);
    for (size_t i = 0; i < count; i++)
        cube_add_row(cube, metric, callpaths[i], sums);
    cell_array row = {0};
    for (uint32_t location = 0; location < location_count; location++)
        if (sums[location])
            *array_push(&row) = (struct cell){metric, location, sums[location]};
    return row;
}

int64_t cells_sum(const cell_array *cells)
{
    int64_t sum = 0;
    array_each (cell, cells)
        sum = sum_saturated(sum, cell->value);
    return sum;
}
