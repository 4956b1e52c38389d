/*
 * Samples of the call stack, and time off the CPU. Both become entries of the timeline, so that grafting moves a
 * sample's call path as it moves every other.
 */
#include "analyzer/read/reader.h"

static bool is_computing(const struct reader *reader)
{
    return reader->location->timeline.entries.count && !reader->skipped_depth && !reader->tasking.is_unknown &&
           reader->location->tree.nodes.items[reader->node].kind == METRIC_COMP;
}

static void on_sample(EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t distance,
                      G_GNUC_UNUSED OTF2_InterruptGeneratorRef generator)
{
    struct reader *reader = reader_at(data, tick);
    struct location *location = reader->location;
    if (!is_computing(reader))
        return;
    /* A variant of its own keeps it from being relabelled with the gap that it lies in. */
    uint32_t node = call_tree_variant(&location->tree, reader_context_node(reader, context), METRIC_SAMPLES);
    *array_push(&location->samples) = (struct sample){location->timeline.entries.count, NONE};
    *array_push(&location->timeline.entries) = (struct entry){reader->now, node, ENTRY_SWITCH};
}

void sample_events_off_cpu(struct reader *reader, uint64_t nanoseconds)
{
    struct timeline *timeline = &reader->location->timeline;
    if (!is_computing(reader))
        return;
    patan_time from =
        reader->now - (patan_time)MIN(nanoseconds, (uint64_t)(reader->now - array_last(&timeline->entries)->time));
    if (from == reader->now)
        return;
    *array_push(&reader->location->off_cpu) = timeline->entries.count;
    *array_push(&timeline->entries) = (struct entry){from, reader->node, ENTRY_SWITCH};
    reader_append(reader, ENTRY_SWITCH);
}

void sample_events_register(struct event_callbacks *callbacks)
{
    callbacks->CallingContextSample = on_sample;
}
