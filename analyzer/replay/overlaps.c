#include "analyzer/replay/overlaps.h"

#include "analyzer/support/sort.h"

/* Appends the part of the detection that lies between the two times, if there is one. */
static inline void append_part(detection_array *parts, const struct detection *detection, patan_time from,
                               patan_time until)
{
    from = MAX(from, detection->from);
    until = MIN(until, detection->until);
    if (from < until) {
        struct detection *part = array_push(parts);
        *part = *detection;
        part->from = from;
        part->until = until;
    }
}

/* A frame's sampled time is its own, whichever pool holds it. */
static inline bool is_own(const struct call_node *nodes, uint32_t node, uint32_t call)
{
    return node == call || (nodes[node].callpath == nodes[call].callpath && nodes[node].kind == nodes[call].kind &&
                            (nodes[node].pool != NONE || nodes[call].pool != NONE));
}

/* Leaves out the time that the call spent in others: a callback, a task, a buffer flush. */
static void append_own_time(detection_array *parts, const struct detection *detection, const struct location *location,
                            const struct measured_calls *measured)
{
    const struct timeline *timeline = &location->timeline;
    const struct entry *entries = timeline->entries.items;
    uint32_t node = entries[detection->position].node, leave = timeline_leave(timeline, detection->position);
    /* A module is also given single stays, while a device idles. */
    leave += leave == detection->position && leave + 1 < timeline->entries.count;
    /* Another task may be at the same node while this one is suspended, so with tasks no part can be skipped unseen. */
    uint32_t i = timeline->has_tasks ? detection->position
                                     : timeline_search(timeline, detection->position, leave, detection->from);
    while (i < leave && entries[i].time < detection->until) {
        uint32_t back = entries[i].kind == ENTRY_SWITCH ? id_map_get(&timeline->distant_leaves, i) : NONE, first = i++;
        if (back != NONE) {
            i = back;
        } else if (is_own(location->tree.nodes.items, entries[first].node, node)) {
            while (i < leave && entries[i].node == entries[first].node && entries[i].kind != ENTRY_SWITCH &&
                   entries[i].time < detection->until)
                i++;
            if (detection_counts(measured, detection->metric, first))
                append_part(parts, detection, entries[first].time, entries[i].time);
        }
    }
}

/* Of two that start together the longer comes first, so that its cause, the later one, is the cause of the whole. */
static bool detection_before(const struct detection *a, const struct detection *b)
{
    return a->from != b->from ? a->from < b->from : a->until > b->until;
}

static void detections_unite(detection_array *detections)
{
    array_sort(detections, detection_before(a, b));
    size_t kept = 0;
    patan_time covered = INT64_MIN;
    array_each (detection, detections) {
        if (detection->until <= covered)
            continue;
        detection->from = MAX(detection->from, covered);
        covered = detection->until;
        detections->items[kept++] = *detection;
    }
    detections->count = kept;
}

enum keep { KEEP_INSIDE, KEEP_OUTSIDE };

/* Both lists are sorted and free of overlaps, and the result is too. */
static void detections_mask(detection_array *detections, const detection_array *mask, enum keep keep)
{
    if (!detections->count || (keep == KEEP_OUTSIDE && !mask->count))
        return;
    detection_array parts = {0};
    size_t first = 0, intact = 0; /* Mostly all stay as they are, and those that lead need no copy. */
    array_each (detection, detections) {
        while (first < mask->count && mask->items[first].until <= detection->from)
            first++;
        patan_time free_from = detection->from;
        for (size_t i = first; i < mask->count && mask->items[i].from < detection->until; i++) {
            if (keep == KEEP_INSIDE)
                append_part(&parts, detection, mask->items[i].from, mask->items[i].until);
            else
                append_part(&parts, detection, free_from, mask->items[i].from);
            free_from = mask->items[i].until;
        }
        if (keep == KEEP_OUTSIDE)
            append_part(&parts, detection, free_from, detection->until);
        if (detection == detections->items + intact && parts.count == 1 && parts.items->from == detection->from &&
            parts.items->until == detection->until) {
            intact++;
            parts.count = 0;
        }
    }
    detections->count = intact;
    array_move(detections, &parts);
}

static void detections_confine(detection_array *by_metric, uint32_t metric, const struct catalog *catalog)
{
    uint32_t parent = catalog->metrics.items[metric].parent;
    detections_unite(&by_metric[metric]);
    if (parent == NONE)
        return;
    if (parent >= TIME_KIND_COUNT)
        detections_mask(&by_metric[metric], &by_metric[parent], KEEP_INSIDE);
    for (uint32_t sibling = parent + 1; sibling < metric; sibling++)
        if (catalog->metrics.items[sibling].parent == parent)
            detections_mask(&by_metric[metric], &by_metric[sibling], KEEP_OUTSIDE);
}

/* A part lies at one node, but in a sampled frame that need not be the one at which the call was entered. */
static uint32_t detection_node(const struct detection *detection, const struct location *location)
{
    const struct timeline *timeline = &location->timeline;
    uint32_t position = detection->position;
    if (location->tree.pools.count &&
        location->tree.nodes.items[timeline->entries.items[position].node].kind == METRIC_COMP)
        position = timeline_search(timeline, position, timeline_leave(timeline, position), detection->from);
    return timeline->entries.items[position].node;
}

static void detections_sum(const detection_array *detections, uint32_t index, const struct location *location,
                           struct sum_table *table)
{
    const struct metric *metrics = table->catalog->metrics.items;
    uint32_t instances = metrics[index].instances;
    bool outermost = instances != NONE && metrics[instances].parent == METRIC_WAITS;
    ARRAY(uint8_t) counted = {0}; /* A bit for each call. */
    array_of_zeros(&counted, location->timeline.entries.count / 8 + 1);
    array_each (detection, detections) {
        uint32_t node = detection_node(detection, location);
        sum_table_add_time(table, index, node, (struct stretch){detection->from, detection->until});
        uint8_t bit = 1U << detection->position % 8;
        if (instances != NONE && !(counted.items[detection->position / 8] & bit)) {
            counted.items[detection->position / 8] |= bit;
            sum_table_add(table, instances, node, 1);
            if (outermost)
                sum_table_add(table, METRIC_WAITS, node, 1);
        }
    }
    array_free(&counted);
}

/* Waits below "time" never overlap each other. Where one of another tree does, the first in the catalog counts. */
static detection_array waits_take(detection_array *by_metric, const struct catalog *catalog)
{
    detection_array waits = {0};
    bool may_overlap = false;
    array_each (metric, &catalog->metrics) {
        detection_array *detections = &by_metric[metric - catalog->metrics.items];
        if (metric->delay != NONE && detections->count) {
            may_overlap |= !metric->part_of_time;
            if (may_overlap)
                detections_mask(detections, &waits, KEEP_OUTSIDE);
            array_move(&waits, detections);
            array_sort(&waits, detection_before(a, b));
        }
        array_free(detections);
    }
    array_trim(&waits);
    return waits;
}

/* A sample's charges that count form a chain down from the computation, in the order of the catalog. */
static void sample_charges_resolve(struct location *location, struct sum_table *table)
{
    array_sort(&location->sample_charges, id_pair(a->sample, a->metric) < id_pair(b->sample, b->metric));
    struct sample_charge last = {NONE, NONE};
    size_t kept = 0;
    array_each (charge, &location->sample_charges) {
        if (table->catalog->metrics.items[charge->metric].parent !=
            (charge->sample == last.sample ? last.metric : METRIC_COMP))
            continue;
        const struct sample *sample = &location->samples.items[charge->sample];
        sum_table_seek_call(table, location, sample->position);
        sum_table_add(table, charge->metric, sample->node, sample->weight);
        location->sample_charges.items[kept++] = last = *charge;
    }
    location->sample_charges.count = kept;
}

static void amount_add(const struct detection *amount, const struct location *location, struct sum_table *table)
{
    sum_table_add_upwards(table, amount->metric, sum_table_seek_call(table, location, amount->position), amount->until);
}

detection_array detections_resolve(struct location *location, packet_array *packets, struct sum_table *table,
                                   struct measured_calls *measured)
{
    const struct catalog *catalog = table->catalog;
    g_autofree detection_array *by_metric = g_new0(detection_array, catalog->metrics.count);
    array_each (packet, packets) {
        packet_each (const struct detection, detection, packet) {
            uint32_t node = location->timeline.entries.items[detection->position].node;
            uint32_t parent = catalog->metrics.items[detection->metric].parent;
            if (detection->from == DETECTION_AMOUNT) {
                if (detection_counts(measured, detection->metric, detection->position))
                    amount_add(detection, location, table);
                if (measured && !measured->is_exact[detection->metric] &&
                    measured->is_measured.items[detection->position])
                    amount_add(detection, location, &measured->sums);
            } else if (detection->from == DETECTION_SAMPLE) {
                *array_push(&location->sample_charges) = (struct sample_charge){detection->until, detection->metric};
            } else if (parent >= TIME_KIND_COUNT || parent == location->tree.nodes.items[node].kind) {
                append_own_time(&by_metric[detection->metric], detection, location, measured);
            }
        }
        array_free(&packet->bytes);
    }
    packets_free(packets);
    sample_charges_resolve(location, table);

    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        if (by_metric[metric].count) {
            detections_confine(by_metric, metric, catalog);
            detections_sum(&by_metric[metric], metric, location, table);
            if (measured && !measured->is_exact[metric])
                detections_sum(&by_metric[metric], metric, location, &measured->sums);
        }
    }
    return waits_take(by_metric, catalog);
}
