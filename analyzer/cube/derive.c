#include "analyzer/cube/derive.h"

#include "analyzer/replay/engine.h"

/* Over all threads; or for a kernel or copy, over the streams that run it. */
static __int128 mean_work(struct derivation *derivation)
{
    struct sum_table *table = &derivation->values;
    const int64_t *on_devices = table->rows[METRIC_DEVICE_TIME];
    __int128 work = 0, sharers = 0;
    for (size_t i = 0; i < table->width; i++) {
        sharers += on_devices ? on_devices[i] > 0 : derivation->trace->locations.items[i].info.kind == PATAN_THREAD;
        work += on_devices ? on_devices[i]
                           : (__int128)sum_table_row(table, METRIC_TIME)[i] -
                                 sum_table_row(table, METRIC_OMP_IDLE_THREADS)[i] -
                                 sum_table_row(table, METRIC_WAIT_DIRECTNESS)[i];
    }
    return sharers ? MAX(work, 0) / sharers : 0;
}

/* The path's time on the critical path less its mean working time, shared out as the critical time is. */
static void add_critical_imbalance(struct derivation *derivation)
{
    struct sum_table *table = &derivation->values;
    const int64_t *critical = table->rows[METRIC_CRITICAL_PATH];
    if (!critical)
        return;
    /* What a stream has at a launch is the time that its operations take to start, which no balance changes. */
    bool is_launch =
        derivation->trace->tree.nodes.items[derivation->profile.callpath + 1].kind == METRIC_DEVICE_RUNTIME;
    __int128 all_critical = 0, excess = -mean_work(derivation);
    for (size_t i = 0; i < table->width; i++) {
        all_critical += critical[i];
        excess += is_launch && location_is_stream(&derivation->trace->locations.items[i]) ? 0 : critical[i];
    }
    for (size_t i = 0; excess > 0 && i < table->width; i++) {
        int64_t part = critical[i] ? (int64_t)(excess * critical[i] / all_critical) : 0;
        sum_table_add(table, METRIC_CRITICAL_PATH_IMBALANCE, i, part);
        sum_table_add(&derivation->added, METRIC_CRITICAL_PATH_IMBALANCE, i, part);
    }
}

void derivation_run(struct derivation *derivation, GError **error)
{
    const struct catalog *catalog = derivation->values.catalog;
    add_critical_imbalance(derivation);
    array_each (module, &catalog->modules) {
        if (!module->declared.profile)
            continue;
        struct module_run run;
        module_run_init(&run, module, catalog, derivation->trace, NONE);
        run.profile = &derivation->values;
        run.added = &derivation->added;
        run.totals = derivation->cube->totals;
        run.compute_totals = derivation->cube->compute_totals;
        module->declared.profile(&run.context, &derivation->profile);
        if (run.error) {
            g_propagate_error(error, run.error);
            return;
        }
    }
}
