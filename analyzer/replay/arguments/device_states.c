#include "analyzer/replay/arguments/device_states.h"

#include "analyzer/model/devices.h"

static void process_find_busy(uint32_t rank, void *context)
{
    struct trace *trace = context;
    const struct process *process = &trace->processes.items[rank];
    for (uint32_t i = 0; i < process->device_count; i++) {
        struct device *device = &trace->devices.items[process->first_device + i];
        device->busy = device_find_busy(trace, device, 0);
        device->in_kernels = device_find_busy(trace, device, ONLY_KERNELS);
    }
}

void devices_find_busy(struct trace *trace, struct exchange *exchange)
{
    if (trace->devices.count)
        exchange_each_process(exchange, process_find_busy, trace);
}

/* A part of a wait, in which one operation was the next to end. */
struct wait_part {
    struct stretch when;
    struct operation_place place;
    uint32_t call; /* A position. */
};

struct teller {
    const struct trace *trace;
    const struct location *location;
    uint32_t index;
    device_receiver *receive;
    void *context;
    ARRAY(struct wait_part) parts; /* In the order of time. */
};

static void tell(const struct teller *teller, patan_device state, struct operation_place place)
{
    patan_call operation, launch;
    state.size = sizeof state;
    if (place.stream != NONE) {
        const struct device_operation *record = operation_at(teller->trace, place);
        trace_describe_call(teller->trace, (struct moment){place.stream, record->enter}, &operation);
        if (record->launch.location != NONE)
            trace_describe_call(teller->trace, record->launch, &launch);
        state.operation = &operation;
        state.launch = record->launch.location == NONE ? NULL : &launch;
        state.kind = record->kind;
        state.bytes = record->bytes;
        state.call = state.call ?: &operation;
    }
    teller->receive(&state, teller->context);
}

static void operations_tell(const struct teller *teller)
{
    uint32_t device = teller->location->info.device;
    for (struct operation_place place = {teller->index, 0}; place.index < teller->location->operations.count;
         place.index++) {
        struct stretch when = operation_times(teller->trace, place);
        tell(teller,
             (patan_device){.state = PATAN_DEVICE_RUNS,
                            .device = device,
                            .from = when.from,
                            .until = when.until,
                            .kernel_time = busy_time_within(&teller->trace->devices.items[device].in_kernels, when)},
             place);
    }
}

/* Follows what the operation had to wait for in its turn, back to where the calls began. */
static void wait_divide(struct teller *teller, const struct device_wait *wait)
{
    const struct trace *trace = teller->trace;
    const struct device_call *calls = teller->location->device_calls.items;
    const struct entry *entries = teller->location->timeline.entries.items;
    patan_time begin = entries[calls[wait->first].enter].time, until = operation_times(trace, wait->awaited).until;
    uint32_t call = wait->last;
    for (struct operation_place place = wait->awaited; until > begin;) {
        struct operation_place before = operation_predecessor(trace, place);
        patan_time from = before.stream == NONE ? begin : CLAMP(operation_times(trace, before).until, begin, until);
        for (;; call--) {
            struct stretch when = {MAX(from, entries[calls[call].enter].time),
                                   MIN(until, entries[calls[call].leave].time)};
            if (when.from < when.until)
                *array_push(&teller->parts) = (struct wait_part){when, place, calls[call].enter};
            if (call == wait->first || entries[calls[call].enter].time <= from)
                break;
        }
        until = from;
        place = before;
    }
}

/* Of the operations that one call awaits, the last to end is what holds it up. */
static void waits_tell(struct teller *teller)
{
    const struct trace *trace = teller->trace;
    const struct device_wait *waits = teller->location->device_waits.items;
    for (size_t i = 0, count = teller->location->device_waits.count; i < count;) {
        const struct device_wait *last = &waits[i];
        for (i++; i < count && waits[i].last == last->last; i++)
            if (operation_times(trace, waits[i].awaited).until > operation_times(trace, last->awaited).until)
                last = &waits[i];
        wait_divide(teller, last);
    }
    array_sort(&teller->parts, a->when.from < b->when.from);
    array_each (part, &teller->parts) {
        patan_call call;
        trace_describe_call(trace, (struct moment){teller->index, part->call}, &call);
        tell(teller,
             (patan_device){.state = PATAN_THREAD_WAITS,
                            .device = trace->locations.items[part->place.stream].info.device,
                            .from = part->when.from,
                            .until = part->when.until,
                            .call = &call},
             part->place);
    }
}

/* Cuts it wherever the thread enters or leaves a call, or begins or ends a part of a wait. */
static void idle_tell(const struct teller *teller, uint32_t device, struct stretch idle)
{
    const struct timeline *timeline = &teller->location->timeline;
    uint32_t last = timeline->entries.count - 1, position = timeline_search(timeline, 0, last, idle.from);
    size_t next = array_count_leading(part, &teller->parts, part->when.until <= idle.from);
    for (patan_time from = MAX(idle.from, timeline->entries.items[0].time), until; from < idle.until; from = until) {
        while (position < last && timeline->entries.items[position + 1].time <= from)
            position++;
        if (position == last)
            return;
        while (next < teller->parts.count && teller->parts.items[next].when.until <= from)
            next++;
        const struct wait_part *part = next < teller->parts.count ? &teller->parts.items[next] : NULL;
        bool waits = part && part->when.from <= from;
        until = MIN(idle.until, timeline->entries.items[position + 1].time);
        until = part ? MIN(until, waits ? part->when.until : part->when.from) : until;
        if (timeline->entries.items[position].node == OUTSIDE)
            continue;
        patan_call stay;
        trace_describe_call(teller->trace, (struct moment){teller->index, position}, &stay);
        stay.leave = timeline->entries.items[position + 1].time;
        tell(teller,
             (patan_device){.state = PATAN_DEVICE_IDLES,
                            .device = device,
                            .from = from,
                            .until = until,
                            .call = &stay,
                            .idle_since = idle.from},
             waits ? part->place : (struct operation_place){NONE, 0});
    }
}

/* An OpenMP worker is nowhere between its teams, so its master stands for it. */
static uint32_t host_of(const struct trace *trace, const struct device *device, const struct busy_stretch *busy)
{
    if (busy->launcher == NONE)
        return trace->processes.items[device->rank].first_location;
    uint32_t master = trace->locations.items[busy->launcher].master;
    return master == NONE ? busy->launcher : master;
}

static void idles_tell(const struct teller *teller, uint32_t index)
{
    const struct device *device = &teller->trace->devices.items[index];
    patan_time since = INT64_MIN;
    array_each (busy, &device->busy) {
        bool is_host = host_of(teller->trace, device, busy) == teller->index;
        if (is_host)
            idle_tell(teller, index, (struct stretch){since, busy->from});
        since = busy->until;
        if (is_host && busy == array_last(&device->busy))
            idle_tell(teller, index, (struct stretch){since, INT64_MAX});
    }
}

void device_states_replay(const struct trace *trace, uint32_t location, device_receiver *receive, void *context)
{
    struct teller teller = {trace, &trace->locations.items[location], location, receive, context, {0}};
    const struct process *process = &trace->processes.items[teller.location->info.rank];
    if (location_is_stream(teller.location)) {
        operations_tell(&teller);
    } else if (teller.location->timeline.entries.count) {
        waits_tell(&teller);
        for (uint32_t i = 0; i < process->device_count; i++)
            idles_tell(&teller, process->first_device + i);
    }
    array_free(&teller.parts);
}
