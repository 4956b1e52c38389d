#include "analyzer/replay/severities.h"

#include "analyzer/replay/overlaps.h"
#include "analyzer/replay/profile.h"
#include "analyzer/replay/sample_shares.h"

struct summing {
    const struct trace *trace;
    const struct catalog *catalog;
    struct slices *slices;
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

static void sum_location(uint32_t index, void *context)
{
    struct summing *summing = context;
    const struct trace *trace = summing->trace;
    struct location *location = &trace->locations.items[index];
    struct outbox outbox = {.from = index};
    struct sum_table table =
        sum_table_new(summing->catalog, location->tree.nodes.count, slices_on(summing->slices, location));
    packet_array detections = exchange_collect(summing->exchange, index);
    profile_location(trace, location, &table);
    summing->waits[index] = detections_resolve(location, &detections, &table);
    sum_table_mail(&table, trace, &location->tree, summing->slices, &outbox);
    if (location->master != NONE) {
        const struct call_tree *tree = &trace->locations.items[location->master].tree;
        struct sum_table idle =
            sum_table_new(summing->catalog, tree->nodes.count, slices_on(summing->slices, location));
        profile_idle_worker(trace, location, &idle);
        sum_table_mail(&idle, trace, tree, summing->slices, &outbox);
    }
    exchange_hand_in(summing->exchange, &outbox);
}

detection_array *sum_locations(const struct trace *trace, const struct catalog *catalog, struct slices *slices,
                               struct exchange *exchange)
{
    struct summing summing = {trace, catalog, slices, exchange, g_new0(detection_array, trace->locations.count)};
    exchange_each_location(exchange, sum_location, &summing);
    return summing.waits;
}
