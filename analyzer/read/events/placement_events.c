/* The time in which a thread wanted a core and had none. */
#include "analyzer/read/events/reader.h"

/* Computation has stays of its own for the time off the CPU. */
static bool stay_may_wait(const struct location *location, uint32_t position)
{
    if (location->tree.nodes.items[location->timeline.entries.items[position].node].kind != METRIC_COMP)
        return true;
    size_t i = array_count_leading(off, &location->off_cpu, *off < position);
    return i < location->off_cpu.count && location->off_cpu.items[i] == position;
}

/* The device works on while the thread has no core, so that a core of its own need not gain anything. */
static bool stay_is_in_unrecorded_gpu(const struct reader *reader, uint32_t position)
{
    const struct location *location = reader->location;
    uint32_t region = location->tree.nodes.items[location->timeline.entries.items[position].node].region;
    return reader->trace->run.unrecorded_gpu && reader_region(reader, region)->kind == METRIC_DEVICE_RUNTIME;
}

/* The record comes when the thread has a core again, so the wait lies in the last stays before it. */
void placement_events_core_wait(struct reader *reader, uint64_t nanoseconds)
{
    struct location *location = reader->location;
    const struct entry *entries = location->timeline.entries.items;
    size_t first = location->core_waits.count;
    patan_time until = reader->now;
    for (size_t position = location->timeline.entries.count;
         position-- > 0 && nanoseconds && until > reader->core_waits_end; until = entries[position].time) {
        patan_time time =
            (patan_time)MIN(nanoseconds, (uint64_t)MAX(until - MAX(entries[position].time, reader->core_waits_end), 0));
        if (!time || !stay_may_wait(location, position))
            continue;
        nanoseconds -= time;
        if (stay_is_in_unrecorded_gpu(reader, position))
            continue;
        if (first && location->core_waits.items[first - 1].position == position)
            location->core_waits.items[first - 1].time += time;
        else
            *array_push(&location->core_waits) = (struct core_wait){time, position};
    }
    for (size_t i = first, j = location->core_waits.count; i + 1 < j; i++, j--) {
        struct core_wait later = location->core_waits.items[i];
        location->core_waits.items[i] = location->core_waits.items[j - 1];
        location->core_waits.items[j - 1] = later;
    }
    reader->core_waits_end = reader->now;
}

/* teams_attach moves a worker's begin back to the fork, and its wait since then has to go with that. */
void placement_events_worker_begins(struct reader *reader, uint32_t position)
{
    struct location *location = reader->location;
    if (location->core_waits.count && array_last(&location->core_waits)->position + 1 == position)
        array_last(&location->core_waits)->position = position;
}
