#include "analyzer/replay/severities.h"

#include "analyzer/replay/overlaps.h"
#include "analyzer/replay/profile.h"
#include "analyzer/replay/sample_shares.h"

struct summing {
    const struct trace *trace;
    const struct catalog *catalog;
    struct slices *slices;
    struct estimates *estimates;
    struct exchange *exchange;
    detection_array *waits;
};

void sum_table_mail(struct sum_table *table, const struct trace *trace, const struct call_tree *tree,
                    struct slices *slices, struct outbox *outbox)
{
    shares_divide(table, tree, trace);
    uint32_t count = slices->slicing.count;
    g_autofree int64_t *in_all = g_new0(int64_t, count);
    for (uint32_t metric = 0; metric < table->catalog->metrics.count; metric++) {
        bool has_series = false;
        for (uint32_t node = 0; table->rows[metric] && node < table->width; node++) {
            struct severity severity = {metric, tree->nodes.items[node].callpath, table->rows[metric][node]};
            /* Execution is sent even where it is zero: it shows that the location ran the call path. */
            if (severity.callpath == OUTSIDE || trace->tree.nodes.items[severity.callpath].is_excluded ||
                (!severity.value && metric != METRIC_EXECUTION))
                continue;
            *outbox_push(outbox, COLLECTOR, struct severity) = severity;
            if (table->series && severity.value) {
                slices_add_to_callpath(slices, metric, severity.callpath, outbox->from, table->series[metric][node]);
                series_add(in_all, table->series[metric][node], count);
                has_series = true;
            }
        }
        if (has_series) {
            slices_add_to_location(slices, metric, outbox->from, in_all);
            memset(in_all, 0, count * sizeof *in_all);
        }
    }
    sum_table_free(table);
}

/* For the blame stage, which has only the measured waits. */
static void waiting_note(struct location *location, const struct sum_table *table)
{
    for (uint32_t metric = 0; metric < table->catalog->metrics.count; metric++) {
        const int64_t *row = table->catalog->metrics.items[metric].delay == NONE ? NULL : table->rows[metric];
        for (uint32_t node = 0; row && node < table->width; node++)
            if (row[node])
                *array_push(&location->waiting) = (struct waiting_sum){
                    metric, metric == METRIC_OMP_IDLE_THREADS ? OUTSIDE : location->tree.nodes.items[node].callpath,
                    .time = row[node]};
    }
}

static void sum_location(uint32_t index, void *context)
{
    struct summing *summing = context;
    const struct trace *trace = summing->trace;
    struct location *location = &trace->locations.items[index];
    struct outbox outbox = {.from = index};
    struct sum_table table =
        sum_table_new(summing->catalog, location->tree.nodes.count, slices_on(summing->slices, location));
    table.during = trace->during;
    packet_array detections = exchange_collect(summing->exchange, index);
    profile_location(trace, location, &table);
    struct measured_calls calls, *measured = trace_is_estimated(trace) ? &calls : NULL;
    if (measured)
        measured_calls_find(measured, trace, location, &detections, summing->catalog);
    summing->waits[index] = detections_resolve(location, &detections, &table, measured);
    if (measured) {
        estimates_add(summing->estimates, measured, trace, location, &table);
        waiting_note(location, &table);
    }
    sum_table_mail(&table, trace, &location->tree, summing->slices, &outbox);
    if (location->master != NONE) {
        const struct call_tree *tree = &trace->locations.items[location->master].tree;
        struct sum_table idle =
            sum_table_new(summing->catalog, tree->nodes.count, slices_on(summing->slices, location));
        idle.during = trace->during;
        profile_idle_worker(trace, location, &idle);
        if (measured)
            waiting_note(location, &idle);
        sum_table_mail(&idle, trace, tree, summing->slices, &outbox);
    }
    exchange_hand_in(summing->exchange, &outbox);
}

detection_array *sum_locations(const struct trace *trace, const struct catalog *catalog, struct slices *slices,
                               struct estimates *estimates, struct exchange *exchange)
{
    struct summing summing = {trace,     catalog,  slices,
                              estimates, exchange, g_new0(detection_array, trace->locations.count)};
    estimates_init(estimates, trace, catalog);
    exchange_each_location(exchange, sum_location, &summing);
    estimates_conclude(estimates, trace, catalog, exchange->network);
    return summing.waits;
}
