#include "analyzer/read/events/call_stack.h"

void reader_relabel_burst(struct reader *reader, uint32_t node)
{
    struct timeline *timeline = &reader->location->timeline;
    const struct gap_reading *gap = &reader->gap;
    if (!reader->is_in_gap)
        timeline_relabel(timeline, reader->burst, timeline->entries.count, reader->node, node);
    if (G_UNLIKELY(gap->last_burst == reader->burst) && gap->last != NONE && !reader->is_in_gap)
        timeline_relabel(timeline, gap->last, gap->last + 1, reader->node, node);
    reader->node = node;
}

void reader_share_burst(struct reader *reader, uint32_t node)
{
    /* The innermost open call is known to last, whatever the unwinder says. */
    const struct call_tree *tree = &reader->location->tree;
    uint32_t open = reader->stack.count ? array_last(&reader->stack)->node : OUTSIDE;
    uint32_t shared = call_tree_common_ancestor(tree, reader->node, node);
    if (tree->nodes.items[shared].depth < tree->nodes.items[open].depth)
        shared = open;
    if (shared != reader->node)
        reader_relabel_burst(reader, shared);
}

/* Puts a finished call below the innermost open one, without disturbing what is known of the burst that it falls into.
 */
static uint32_t reader_interject(struct reader *reader, uint32_t region, patan_time end)
{
    uint32_t node = reader->node, open = reader->stack.count ? array_last(&reader->stack)->node : OUTSIDE;
    reader->node = reader_child(reader, open, region, NONE);
    uint32_t enter = reader_append(reader, ENTRY_ENTER);
    reader->node = node;
    reader->now = MAX(reader->now, end);
    reader_append(reader, ENTRY_LEAVE);
    return enter;
}

/* libotf2 writes a flush before the event that caused it, with that event's time. So it goes in before the next later
 * one. */
void reader_insert_flush(struct reader *reader, patan_time next_event)
{
    reader_interject(reader, reader->definitions->flush_region, MIN(reader->flush_end, next_event));
    reader->flush_begin = INT64_MAX;
}

struct moment reader_invent_call(struct reader *reader)
{
    reader->damage->counts[DAMAGE_OUTSIDE_CALL]++;
    return (struct moment){reader->index, reader_interject(reader, reader->definitions->unknown_region, reader->now)};
}

void reader_finish(struct reader *reader)
{
    if (reader->flush_begin != INT64_MAX)
        reader_insert_flush(reader, INT64_MAX);
    gap_events_end(reader);
    ending_events_finish(reader);
    task_events_finish(reader);
    while (reader->stack.count) {
        reader->damage->counts[DAMAGE_LEFT_OPEN] += array_last(&reader->stack)->region < PROGRAM_REGION;
        reader_share_burst(reader, array_last(&reader->stack)->node);
        reader_leave(reader);
    }
    team_events_finish(reader);
    device_events_finish(reader);
    array_trim(&reader->location->timeline.entries);
#define TRIM(array, moment) array_trim(&reader->location->records.array)
    EACH_RECORD_ARRAY(TRIM);
    array_free(&reader->stack);
    g_free(reader->counter_values);
    id_map_free(&reader->node_by_context);
    id_map_free(&reader->metric_by_name);
    id_map_free(&reader->access_by_request);
}

uint32_t attribute_communicator(const struct reader *reader, const attribute_array *attributes)
{
    return id_map_get(&reader->definitions->communicator_by_id,
                      attribute_value(reader, attributes, ATTRIBUTE_COMMUNICATOR));
}
