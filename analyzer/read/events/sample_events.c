/*
 * Samples of the call stack, and time off the CPU. Both become entries of the timeline, so that teams_attach moves a
 * sample's call path as it moves every other.
 */
#include "analyzer/read/events/reader.h"

static bool is_computing(const struct reader *reader)
{
    return reader->location->timeline.entries.count && !reader->skipped_depth && !reader->tasking.is_unknown &&
           reader->location->tree.nodes.items[reader->node].kind == METRIC_COMP;
}

static enum sample_data access_read(struct reader *reader, const attribute_array *attributes, OTF2_CallingContextRef id)
{
    enum { READS = 1, WRITES = 2, ATOMIC = 4, TOUCHES_NOTHING = 8 };
    uint64_t kind = attribute_value(reader, attributes, ATTRIBUTE_ACCESS);
    uint64_t address = attribute_value(reader, attributes, ATTRIBUTE_ADDRESS);
    if (kind == NO_VALUE)
        return DATA_NOT_RECORDED;
    if (!(kind & (READS | WRITES)) || address == NO_VALUE)
        return kind == TOUCHES_NOTHING ? DATA_NO_ACCESS : DATA_UNKNOWN;
    const struct definitions *definitions = reader->definitions;
    const struct raw_context *context = definition_find(&definitions->raw.contexts, id);
    uint32_t object = id_map_get(&definitions->raw.strings.by_id, attribute_value(reader, attributes, ATTRIBUTE_DATA));
    uint64_t offset = attribute_value(reader, attributes, ATTRIBUTE_OFFSET);
    *array_push(&reader->location->accesses) = (struct access){
        .seen = {.size = sizeof(patan_access),
                 .address = address,
                 .width = CLAMP((uint8_t)attribute_value(reader, attributes, ATTRIBUTE_WIDTH), 1, PATAN_CACHE_LINE),
                 .reads = kind & READS,
                 .writes = kind & WRITES,
                 .is_atomic = kind & ATOMIC,
                 .object = object == NONE ? NULL : reader->trace->names.items[object],
                 .offset = offset == NO_VALUE ? 0 : offset},
        .object = object,
        .site = context ? id_map_get(&definitions->site_by_id, context->site) : NONE};
    return DATA_ACCESS;
}

void on_CallingContextSample(EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t distance,
                             G_GNUC_UNUSED OTF2_InterruptGeneratorRef generator)
{
    struct reader *reader = reader_at(data, tick);
    struct location *location = reader->location;
    if (!is_computing(reader))
        return;
    /* A variant of its own keeps it from being relabelled with the burst that it lies in. */
    uint32_t node = call_tree_variant(&location->tree, reader_context_node(reader, context), METRIC_SAMPLES);
    struct sample sample = {location->timeline.entries.count, NONE, .access = location->accesses.count};
    uint64_t count = attribute_value(reader, attributes, ATTRIBUTE_SAMPLES);
    /* A location's samples are counted in 32 bits. */
    sample.count = 1 + (count == NO_VALUE ? 0 : MIN(MAX(count, 1) - 1, INT32_MAX - reader->summed_samples));
    reader->summed_samples += sample.count - 1;
    sample.data = access_read(reader, attributes, context);
    *array_push(&location->samples) = sample;
    *array_push(&location->timeline.entries) = (struct entry){reader->now, node, ENTRY_SWITCH};
}

void sample_events_off_cpu(struct reader *reader, uint64_t nanoseconds, uint64_t sleeper)
{
    struct timeline *timeline = &reader->location->timeline;
    if (!is_computing(reader))
        return;
    patan_time from =
        reader->now - (patan_time)MIN(nanoseconds, (uint64_t)(reader->now - array_last(&timeline->entries)->time));
    if (from == reader->now)
        return;
    uint32_t node = sleeper == NO_VALUE ? reader->node
                                        : call_tree_variant(&reader->location->tree,
                                                            reader_context_node(reader, sleeper), METRIC_SAMPLES);
    *array_push(&reader->location->off_cpu) = timeline->entries.count;
    *array_push(&timeline->entries) = (struct entry){from, node, ENTRY_SWITCH};
    reader_append(reader, ENTRY_SWITCH);
}
