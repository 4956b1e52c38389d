#include "analyzer/cube/cube.h"

#include <stdatomic.h>
#include <string.h>

#include "analyzer/replay/engine.h"
#include "analyzer/replay/sums.h"

struct building {
    struct cube *cube;
    const struct trace *trace;
    const struct catalog *catalog;
    atomic_bool *clamped; /* By metric. */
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
    parcel_array parcels = exchange_collect(exchange, COLLECTOR);
    array_each (parcel, &parcels) {
        parcel_each (const struct severity, severity, parcel)
            *array_push(&cube->callpaths[severity->callpath]) =
                (struct cell){severity->metric, parcel->from, severity->value};
        array_free(&parcel->bytes);
    }
    parcels_free(&parcels);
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

static void run_profile_callbacks(struct building *building, const patan_profile *profile, struct tally *tally)
{
    array_each (module, &building->catalog->modules) {
        if (!module->declared.profile)
            continue;
        struct module_run run;
        module_run_init(&run, module, building->catalog, building->trace, NONE);
        run.profile = tally;
        run.totals = building->cube->totals;
        run.compute_totals = building->cube->compute_totals;
        module->declared.profile(&run.context, profile);
        first_failure_note(&building->failure, profile->callpath, run.error);
    }
}

/* An amount that a user's module adds below another module's metric is not part of any sum, and could exceed it. */
static void clamp_to_parents(struct building *building, struct tally *tally)
{
    const struct catalog *catalog = building->catalog;
    for (uint32_t index = 0; index < catalog->metrics.count; index++) {
        const struct metric *metric = &catalog->metrics.items[index];
        if (!tally->rows[index] || metric->parent == NONE || !catalog->modules.items[metric->module].origin)
            continue;
        const int64_t *parent = tally_row(tally, metric->parent);
        for (size_t location = 0; location < tally->width; location++) {
            if (tally->rows[index][location] > parent[location]) {
                tally->rows[index][location] = parent[location];
                building->clamped[index] = true;
            }
        }
    }
}

/* The path's time on the critical path less its mean working time, shared out as the critical time is. */
static void add_critical_imbalance(const struct trace *trace, struct tally *tally)
{
    const int64_t *critical = tally->rows[METRIC_CRITICAL_PATH];
    __int128 all_critical = 0, work = 0, threads = 0;
    for (size_t i = 0; critical && i < tally->width; i++) {
        all_critical += critical[i];
        threads += trace->locations.items[i].info.kind == PATAN_THREAD;
        work += (__int128)tally_row(tally, METRIC_TIME)[i] - tally_row(tally, METRIC_OMP_IDLE_THREADS)[i] -
                tally_row(tally, METRIC_WAIT_DIRECTNESS)[i];
    }
    __int128 excess = all_critical - (threads ? MAX(work, 0) / threads : 0);
    for (size_t i = 0; excess > 0 && i < tally->width; i++)
        tally_add(tally, METRIC_CRITICAL_PATH_IMBALANCE, i, excess * critical[i] / all_critical);
}

static void finish_callpath(uint32_t index, void *context)
{
    struct building *building = context;
    const struct trace *trace = building->trace;
    uint32_t callpath = index + 1;
    cell_array *cells = &building->cube->callpaths[callpath];
    struct tally tally = tally_new(building->catalog, trace->locations.count);
    g_autofree bool *ran = g_new0(bool, trace->locations.count);
    patan_profile profile = {.size = sizeof profile,
                             .callpath = index,
                             .name = trace->regions.items[trace->tree.nodes.items[callpath].region].name,
                             .threaded = trace->tree.nodes.items[callpath].in_team,
                             .ran = ran};
    array_each (cell, cells) {
        const patan_location *location = &trace->locations.items[cell->location].info;
        tally_add(&tally, cell->metric, cell->location, cell->value);
        ran[cell->location] |= cell->metric == METRIC_EXECUTION;
        profile.threaded |= cell->metric == METRIC_COMP && location->thread > 0 && location->kind == PATAN_THREAD;
    }
    add_critical_imbalance(trace, &tally);
    run_profile_callbacks(building, &profile, &tally);
    clamp_to_parents(building, &tally);

    cells->count = 0;
    for (uint32_t metric = 0; metric < building->catalog->metrics.count; metric++)
        for (uint32_t location = 0; tally.rows[metric] && location < tally.width; location++)
            if (tally.rows[metric][location])
                *array_push(cells) = (struct cell){metric, location, tally.rows[metric][location]};
    tally_free(&tally);
}

bool cube_finish(struct cube *cube, const struct trace *trace, const struct catalog *catalog, struct exchange *exchange,
                 GPtrArray *warnings, GError **error)
{
    g_autofree atomic_bool *clamped = g_new0(atomic_bool, catalog->metrics.count);
    struct building building = {.cube = cube, .trace = trace, .catalog = catalog, .clamped = clamped};
    cube_sum_totals(cube, trace, catalog);
    exchange_step(exchange, cube->callpath_count - 1, finish_callpath, &building);
    cube_sum_totals(cube, trace, catalog);

    array_each (metric, &catalog->metrics)
        if (clamped[metric - catalog->metrics.items])
            warn(warnings, "metric '%s' exceeded its parent '%s' and was cut down to it; give it another parent",
                 metric->declared.id, catalog->metrics.items[metric->parent].declared.id);
    return first_failure_report(&building.failure, error);
}

void cube_free(struct cube *cube)
{
    for (size_t callpath = 0; callpath < cube->callpath_count; callpath++)
        array_free(&cube->callpaths[callpath]);
    g_free(cube->callpaths);
    g_free(cube->totals);
    g_free(cube->compute_totals);
}

static size_t cells_lower_bound(const cell_array *cells, uint32_t metric)
{
    size_t first = 0, end = cells->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (cells->items[middle].metric < metric)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

cell_array cube_row(const struct cube *cube, uint32_t metric, uint32_t callpath)
{
    const cell_array *cells = &cube->callpaths[callpath];
    size_t first = cells_lower_bound(cells, metric), count = cells_lower_bound(cells, metric + 1) - first;
    return (cell_array){.items = count ? cells->items + first : NULL, .count = count};
}

int64_t cells_sum(const cell_array *cells)
{
    int64_t sum = 0;
    array_each (cell, cells)
        sum = sum_saturated(sum, cell->value);
    return sum;
}
