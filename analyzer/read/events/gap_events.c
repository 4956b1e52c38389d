/*
 * A gap: a time of which the recorder kept only sums. Each call path's own time becomes one stay of the timeline. The
 * bursts at a gap's edges are parts of those before and after it, so they end up at the same nodes.
 */
#include "analyzer/read/events/reader.h"

enum { EDGE_FIRST = 1, EDGE_LAST = 2 };

static struct gap *present_gap(const struct reader *reader)
{
    return array_last(&reader->location->gaps);
}

/* A worker's stays lie below its placeholder, like its part of a team. */
static uint32_t idle_node(const struct reader *reader)
{
    return reader->location->master == NONE ? reader->root : OUTSIDE;
}

void gap_events_begin(struct reader *reader)
{
    if (reader->is_in_gap)
        return;
    uint32_t first = reader_append(reader, ENTRY_SWITCH);
    *array_push(&reader->location->gaps) = (struct gap){first, first};
    reader->is_in_gap = true;
    reader->fork = NONE;
    id_map_free(&reader->tasking.resumed);
    reader->gap = (struct gap_reading){.stay = first,
                                       .burst = reader->burst,
                                       .burst_node = reader->node,
                                       .last = NONE,
                                       .earlier = reader->gap.last_burst == reader->burst ? reader->gap.last : NONE};
}

/* NONE unless the attribute names one of the engine's own metrics. */
static uint32_t metric_of(struct reader *reader, const attribute_array *attributes)
{
    static const char *const ids[] = {
#define ROW(enumerator, id, ...) id,
#include "analyzer/catalog/base_metric_table.h"
#undef ROW
    };
    uint32_t name =
        id_map_get(&reader->definitions->raw.strings.by_id, attribute_value(reader, attributes, ATTRIBUTE_METRIC));
    uint32_t metric = name == NONE ? NONE : id_map_get(&reader->metric_by_name, name);
    for (uint32_t i = 0; name != NONE && metric == NONE && i < G_N_ELEMENTS(ids); i++)
        if (strcmp(ids[i], reader->trace->names.items[name]) == 0)
            id_map_put(&reader->metric_by_name, name, metric = i);
    return metric;
}

static void sum_add(struct reader *reader, uint32_t metric, uint64_t amount)
{
    *array_push(&reader->location->gap_sums) = (struct gap_sum){amount, reader->gap.stay, metric};
}

/* Now it is known which frames the burst before the gap shares with the call that ended it. */
static void first_burst_settle(struct reader *reader)
{
    struct timeline *timeline = &reader->location->timeline;
    const struct gap_reading *gap = &reader->gap;
    if (call_tree_common_ancestor(&reader->location->tree, gap->burst_node, reader->node) != reader->node ||
        reader->node == OUTSIDE)
        return;
    timeline_relabel(timeline, gap->burst, present_gap(reader)->first, gap->burst_node, reader->node);
    if (gap->earlier != NONE)
        timeline_relabel(timeline, gap->earlier, gap->earlier + 1, gap->burst_node, reader->node);
}

/* A stay of no length. Bursts share their samples with those between the same two calls, in gaps and outside. */
static void neighbour_add(struct reader *reader, uint32_t node)
{
    if (node != OUTSIDE)
        *array_push(&reader->location->timeline.entries) = (struct entry){reader->now, node, ENTRY_SWITCH};
}

static uint32_t neighbour_find(struct reader *reader, const attribute_array *attributes, enum known_attribute which)
{
    uint64_t context = attribute_value(reader, attributes, which);
    return context == NO_VALUE ? OUTSIDE : reader_context_node(reader, context);
}

/* The two parts of a burst that crosses an edge get the same neighbours. */
static void neighbours_read(struct reader *reader, const attribute_array *attributes, uint64_t edge, uint32_t node)
{
    struct gap_reading *gap = &reader->gap;
    neighbour_add(reader, gap->after);
    uint32_t before = neighbour_find(reader, attributes, ATTRIBUTE_BEFORE);
    gap->after = neighbour_find(reader, attributes, ATTRIBUTE_AFTER);
    struct entry *entries = reader->location->timeline.entries.items, *first = &entries[present_gap(reader)->first];
    if ((edge & EDGE_FIRST) && gap->after != OUTSIDE && gap->burst &&
        first < array_last(&reader->location->timeline.entries) && first[1].time == first->time) {
        before = entries[gap->burst - 1].node;
        first->node = gap->after;
    }
    if (edge & EDGE_LAST)
        gap->before_last = before;
    /* Or the stay that happens to come before it would pass for its neighbour. */
    bool is_sampled = reader->trace->sample_period && reader->location->tree.nodes.items[node].kind == METRIC_COMP;
    neighbour_add(reader, is_sampled && (before == OUTSIDE || gap->after == OUTSIDE) ? node : before);
}

void gap_events_stay(struct reader *reader, const attribute_array *attributes)
{
    if (!reader->is_in_gap)
        return;
    uint64_t context = attribute_value(reader, attributes, ATTRIBUTE_CONTEXT);
    uint64_t visits = attribute_value(reader, attributes, ATTRIBUTE_VISITS);
    uint64_t edge = attribute_value(reader, attributes, ATTRIBUTE_EDGE);
    uint32_t node = context == NO_VALUE ? idle_node(reader) : reader_context_node(reader, context);
    uint32_t kind = metric_of(reader, attributes);
    if (kind == METRIC_OVERHEAD)
        node = reader_child(reader, node, reader->definitions->flush_region, NONE);
    else if (kind < TIME_KIND_COUNT && node != OUTSIDE)
        node = call_tree_variant(&reader->location->tree, node, kind);
    neighbours_read(reader, attributes, edge == NO_VALUE ? 0 : edge, node);
    reader->node = node;
    reader->burst = reader->gap.stay = reader_append(reader, ENTRY_SWITCH);
    if (visits != NO_VALUE) {
        sum_add(reader, METRIC_VISITS, visits);
        file_events_stay(reader, visits);
    }
    if (edge == EDGE_FIRST)
        first_burst_settle(reader);
    if (edge == EDGE_LAST || edge == (EDGE_FIRST | EDGE_LAST)) {
        reader->gap.last = reader->gap.stay;
        reader->gap.is_one_burst = edge & EDGE_FIRST;
    }
}

/* Time is in the stays themselves, and waiting is no sum. */
void gap_events_sum(struct reader *reader, uint64_t amount, const attribute_array *attributes)
{
    uint32_t metric = metric_of(reader, attributes);
    if (reader->is_in_gap && metric >= METRIC_VISITS && metric < METRIC_WAITS)
        sum_add(reader, metric, amount);
}

void gap_events_resume(struct reader *reader)
{
    if (!reader->is_in_gap)
        return;
    neighbour_add(reader, reader->gap.after);
    reader->root = idle_node(reader);
    reader->node = reader->stack.count ? array_last(&reader->stack)->node : reader->root;
    reader->burst = reader->gap.stay = reader_append(reader, ENTRY_SWITCH);
}

void gap_events_end(struct reader *reader)
{
    if (!reader->is_in_gap)
        return;
    struct gap_reading *gap = &reader->gap;
    const struct location *location = reader->location;
    uint32_t open = reader->stack.count ? array_last(&reader->stack)->node : reader->root;
    uint32_t node = gap->last == NONE ? open : location->timeline.entries.items[gap->last].node;
    if (call_tree_common_ancestor(&location->tree, open, node) == open)
        reader->node = node;
    neighbour_add(reader, gap->before_last);
    reader->burst = present_gap(reader)->end = reader_append(reader, ENTRY_SWITCH);
    reader->is_in_gap = false;
    if (gap->is_one_burst && reader->node == gap->burst_node) {
        reader->burst = gap->burst;
        gap->last = gap->earlier;
    }
    gap->last_burst = reader->burst;
}
