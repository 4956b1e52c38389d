/* Readings of a thread's counters. Each comes just before the event at whose time it was taken. */
#include <string.h>

#include "analyzer/read/events/reader.h"

void on_Metric(EVENT, OTF2_MetricRef metric, uint8_t count, const uint64_t *values)
{
    struct reader *reader = data;
    const struct raw_metric_class *class = definition_find(&reader->definitions->raw.metric_classes, metric);
    size_t counters = reader->trace->counters.count;
    if (!class || !counters || reader->location->info.kind != PATAN_THREAD) {
        reader->damage->counts[DAMAGE_UNUSED_READING] += count;
        return;
    }
    if (!reader->counter_values)
        reader->counter_values = memset(g_new(uint64_t, counters), 0xff, counters * sizeof(uint64_t));
    const struct timeline *timeline = &reader_at(data, tick)->location->timeline;
    size_t entries = timeline->entries.count;
    /* A mark at this very moment gives its place to the leave that follows, whose stay comes after the reading. */
    if (entries && array_last(&timeline->entries)->kind == ENTRY_MARK &&
        array_last(&timeline->entries)->time == reader->now)
        entries--;

    for (size_t i = 0; i < MIN(count, class->members.count); i++) {
        uint32_t counter = id_map_get(&reader->definitions->counter_by_member, class->members.items[i]);
        if (counter == NONE) {
            reader->damage->counts[DAMAGE_UNUSED_READING]++;
            continue;
        }
        uint64_t last = reader->counter_values[counter], value = values[i];
        reader->counter_values[counter] = value;
        /* The values start out as the largest, so the first reading only sets the base. */
        if (entries)
            *array_push(&reader->location->readings) =
                (struct counter_reading){value > last ? value - last : 0, entries - 1, counter};
    }
}
