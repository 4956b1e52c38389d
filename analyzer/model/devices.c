#include "analyzer/model/devices.h"

struct operation_place operation_predecessor(const struct trace *trace, struct operation_place place)
{
    const struct location *stream = &trace->locations.items[place.stream];
    struct operation_place last = {place.index ? place.stream : NONE, place.index - 1};
    for (size_t i = array_count_leading(link, &stream->stream_links, link->operation < place.index);
         i < stream->stream_links.count && stream->stream_links.items[i].operation == place.index; i++) {
        struct operation_place after = stream->stream_links.items[i].after;
        if (last.stream == NONE || operation_times(trace, after).until > operation_times(trace, last).until)
            last = after;
    }
    return last;
}

timed_call_array device_calls_merge(const struct trace *trace, const struct process *process)
{
    timed_call_array calls = {0};
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++)
        array_each (call, &trace->locations.items[index].device_calls)
            *array_push(&calls) = (struct timed_call){
                {trace_time(trace, index, call->enter), trace_time(trace, index, call->leave)}, call, index};
    array_sort(&calls, a->when.from < b->when.from);
    return calls;
}

busy_array device_find_busy(const struct trace *trace, const struct device *device, unsigned filter)
{
    busy_array busy = {0};
    array_each (index, &device->streams) {
        const struct location *stream = &trace->locations.items[*index];
        array_each (operation, &stream->operations) {
            if ((filter & ONLY_KERNELS && operation->kind != PATAN_KERNEL) ||
                (filter & ONLY_INCLUDED &&
                 trace->tree.nodes.items[location_callpath(stream, operation->enter)].is_excluded))
                continue;
            *array_push(&busy) =
                (struct busy_stretch){trace_time(trace, *index, operation->enter),
                                      trace_time(trace, *index, operation->leave), operation->launch.location};
        }
    }
    array_sort(&busy, a->from < b->from);
    size_t kept = 0;
    array_each (stretch, &busy) {
        if (kept && stretch->from <= busy.items[kept - 1].until)
            busy.items[kept - 1].until = MAX(busy.items[kept - 1].until, stretch->until);
        else
            busy.items[kept++] = *stretch;
    }
    busy.count = kept;
    return busy;
}

patan_time busy_time_within(const busy_array *busy, struct stretch within)
{
    patan_time time = 0;
    for (size_t i = array_count_leading(stretch, busy, stretch->until <= within.from);
         i < busy->count && busy->items[i].from < within.until; i++)
        time += MIN(busy->items[i].until, within.until) - MAX(busy->items[i].from, within.from);
    return time;
}

bool device_is_used(const struct trace *trace, const struct device *device)
{
    array_each (stream, &device->streams)
        if (trace->locations.items[*stream].facts.entries)
            return true;
    return false;
}
