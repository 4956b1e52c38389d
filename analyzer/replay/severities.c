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

void tally_mail(struct tally *tally, const struct trace *trace, const struct call_tree *tree, struct slices *slices,
                struct outbox *outbox)
{
    shares_divide(tally, tree, trace);
    uint32_t count = slices->slicing.count;
    g_autofree int64_t *in_all = g_new0(int64_t, count);
    for (uint32_t metric = 0; metric < tally->catalog->metrics.count; metric++) {
        bool has_series = false;
        for (uint32_t node = 0; tally->rows[metric] && node < tally->width; node++) {
            struct severity severity = {metric, tree->nodes.items[node].callpath, tally->rows[metric][node]};
            /* Execution is sent even where it is zero: it shows that the location ran the call path. */
            if (severity.callpath == OUTSIDE || trace->tree.nodes.items[severity.callpath].is_excluded ||
                (!severity.value && metric != METRIC_EXECUTION))
                continue;
            *outbox_push(outbox, COLLECTOR, struct severity) = severity;
            if (tally->series && severity.value) {
                slices_add_to_callpath(slices, metric, severity.callpath, outbox->from, tally->series[metric][node]);
                series_add(in_all, tally->series[metric][node], count);
                has_series = true;
            }
        }
        if (has_series) {
            slices_add_to_location(slices, metric, outbox->from, in_all);
            memset(in_all, 0, count * sizeof *in_all);
        }
    }
    tally_free(tally);
}

static void sum_location(uint32_t index, void *context)
{
    struct summing *summing = context;
    const struct trace *trace = summing->trace;
    struct location *location = &trace->locations.items[index];
    struct outbox outbox = {.from = index};
    struct tally tally = tally_new(summing->catalog, location->tree.nodes.count, slices_on(summing->slices, location));
    packet_array detections = exchange_collect(summing->exchange, index);
    profile_location(trace, location, &tally);
    summing->waits[index] = detections_resolve(location, &detections, &tally);
    tally_mail(&tally, trace, &location->tree, summing->slices, &outbox);
    if (location->master != NONE) {
        const struct call_tree *tree = &trace->locations.items[location->master].tree;
        struct tally idle = tally_new(summing->catalog, tree->nodes.count, slices_on(summing->slices, location));
        profile_idle_worker(trace, location, &idle);
        tally_mail(&idle, trace, tree, summing->slices, &outbox);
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
