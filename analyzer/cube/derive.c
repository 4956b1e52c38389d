#include "analyzer/cube/derive.h"

#include "analyzer/replay/engine.h"

/* The path's time on the critical path less its mean working time, shared out as the critical time is. */
static void add_critical_imbalance(struct derivation *derivation)
{
    struct sum_table *table = &derivation->values;
    const int64_t *critical = table->rows[METRIC_CRITICAL_PATH];
    __int128 all_critical = 0, work = 0, threads = 0;
    for (size_t i = 0; critical && i < table->width; i++) {
        all_critical += critical[i];
        threads += derivation->trace->locations.items[i].info.kind == PATAN_THREAD;
        work += (__int128)sum_table_row(table, METRIC_TIME)[i] - sum_table_row(table, METRIC_OMP_IDLE_THREADS)[i] -
                sum_table_row(table, METRIC_WAIT_DIRECTNESS)[i];
    }
    /* What streams run is compared among those that run it. The time that it takes to start is nobody's work. */
    const int64_t *on_devices = table->rows[METRIC_DEVICE_TIME];
    if (derivation->trace->tree.nodes.items[derivation->profile.callpath + 1].kind == METRIC_DEVICE_RUNTIME)
        for (size_t i = 0; critical && i < table->width; i++)
            work += derivation->trace->locations.items[i].info.kind == PATAN_ACCELERATOR ? critical[i] * threads : 0;
    if (on_devices)
        work = threads = 0;
    for (size_t i = 0; on_devices && i < table->width; i++) {
        work += on_devices[i];
        threads += on_devices[i] > 0;
    }
    __int128 excess = all_critical - (threads ? MAX(work, 0) / threads : 0);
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
