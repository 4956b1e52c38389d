/* What a stream runs, and a thread's calls of a device's runtime. */
#include "analyzer/model/devices.h"
#include "analyzer/read/events/call_stack.h"

/* ---- On a stream ---- */

static bool is_in_copy(const struct reader *reader)
{
    uint32_t first = reader->definitions->first_copy_region;
    return reader->stack.count && array_last(&reader->stack)->region >= first &&
           array_last(&reader->stack)->region < PROGRAM_REGION;
}

static void operation_begin(struct reader *reader, uint32_t region, patan_device_operation kind, uint64_t id)
{
    bool is_outermost = !reader->stack.count;
    reader_enter(reader, reader_child(reader, reader->node, region, NONE));
    array_last(&reader->stack)->referred_to = true;
    if (is_outermost)
        *array_push(&reader->location->operations) =
            (struct device_operation){id, 0, reader->burst, reader->burst, kind, {NONE, 0}, {NONE, 0}};
}

static void copy_end(struct reader *reader)
{
    if (is_in_copy(reader))
        reader_leave(reader);
}

/* A construct pairs with the one of its name on the host. No launch's own id has these high bits. */
static uint64_t construct_id(uint32_t region)
{
    return id_pair(NONE, region);
}

/* NONE for the regions by which Score-P marks a device as idle. */
static uint32_t stream_region(struct reader *reader, uint32_t region)
{
    return reader_region(reader, region)->kind == METRIC_OVERHEAD ? NONE
                                                                  : reader->definitions->first_stream_region + region;
}

void on_stream_Enter(EVENT, OTF2_RegionRef id)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t on_host = region_events_find(reader, id), region = stream_region(reader, on_host);
    copy_end(reader);
    if (region != NONE && !region_events_too_deep(reader))
        operation_begin(
            reader, region, reader_region(reader, region)->kind == METRIC_DEVICE_KERNELS ? PATAN_KERNEL : PATAN_COPY,
            reader_region(reader, on_host)->device_action == DEVICE_OFFLOAD ? construct_id(on_host) : NO_ID);
}

void on_stream_Leave(EVENT, OTF2_RegionRef id)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t region = stream_region(reader, region_events_find(reader, id));
    if (region != NONE) {
        copy_end(reader);
        region_events_leave(reader, region, attributes);
    }
}

/* A stream gets what goes to the device, and a thread puts it. A thread's copies in a data construct are all that the
 * trace has of them. */
void device_events_copy_begins(struct reader *reader, enum rma_action action, uint64_t bytes)
{
    bool on_stream = location_is_stream(reader->location), is_to_device = (action == RMA_GET) == on_stream;
    uint32_t region = reader->definitions->first_copy_region + (on_stream ? 0 : 2) + !is_to_device;
    copy_end(reader);
    if (on_stream && !reader->stack.count) {
        operation_begin(reader, region, is_to_device ? PATAN_COPY_TO_DEVICE : PATAN_COPY_FROM_DEVICE, NO_ID);
        array_last(&reader->location->operations)->bytes = bytes;
    } else if (!on_stream && reader->stack.count &&
               reader_region(reader, array_last(&reader->stack)->region)->role == ROLE_DEVICE_DATA) {
        reader_enter(reader, reader_child(reader, reader->node, region, NONE));
    }
}

void on_RmaOpCompleteBlocking(EVENT, G_GNUC_UNUSED OTF2_RmaWinRef window, G_GNUC_UNUSED uint64_t id)
{
    /* Those of MPI are no step of the timeline's. */
    if (is_in_copy(data))
        copy_end(reader_at(data, tick));
}

void on_RmaOpCompleteNonBlocking(EVENT, OTF2_RmaWinRef window, uint64_t id)
{
    on_RmaOpCompleteBlocking(data, tick, attributes, window, id);
}

void device_events_finish(struct reader *reader)
{
    struct location *location = reader->location;
    array_each (operation, &location->operations)
        operation->leave = timeline_leave(&location->timeline, operation->enter);
    array_trim(&location->operations);
    array_each (call, &location->device_calls)
        call->leave = timeline_leave(&location->timeline, call->enter);
    array_sort(&location->device_calls, a->enter < b->enter);
    array_trim(&location->device_calls);
}

/* ---- On a thread ---- */

/* Of the innermost open call. */
static struct device_call *call_notes(struct reader *reader)
{
    uint32_t enter = array_last(&reader->stack)->enter;
    if (reader->device.open.enter != enter)
        reader->device.open = (struct device_call){NO_ID, enter, .stream = NONE};
    return &reader->device.open;
}

void device_events_note_attributes(struct reader *reader, const attribute_array *attributes)
{
    if (reader_region(reader, array_last(&reader->stack)->region)->role != ROLE_DEVICE_CALL)
        return;
    const struct process *process = &reader->trace->processes.items[reader->location->info.rank];
    for (enum known_attribute which = ATTRIBUTE_CUDA_STREAM; which <= ATTRIBUTE_OFFLOAD_STREAM; which++) {
        uint64_t id = attribute_value(reader, attributes, which);
        uint32_t index = id == NO_VALUE ? NONE : id_map_get(&reader->definitions->stream_by_id, id);
        if (index >= process->first_location && index < process->first_location + process->location_count)
            call_notes(reader)->stream = index;
    }
    uint64_t event = attribute_value(reader, attributes, ATTRIBUTE_CUDA_EVENT);
    if (event != NO_VALUE)
        call_notes(reader)->id = event;
}

void device_events_note_id(struct reader *reader, uint64_t id)
{
    if (!reader->stack.count)
        return;
    if (!location_is_stream(reader->location))
        call_notes(reader)->id = id;
    else if (reader->location->operations.count)
        array_last(&reader->location->operations)->id = id;
}

/*
 * OpenACC's runtime moves a data construct's arrays through pinned buffers, and guards each with an event. The time
 * between those calls is not the construct's body.
 */
static void staging_note(struct reader *reader, const struct frame *frame, enum device_action action)
{
    struct location *location = reader->location;
    const struct device_call *before = location->device_calls.count ? array_last(&location->device_calls) : NULL;
    if (!before || (before->action != DEVICE_RECORD_EVENT && before->action != DEVICE_SYNC_EVENT) ||
        (action != DEVICE_START_COPY && action != DEVICE_SYNC_EVENT) ||
        timeline_leave(&location->timeline, before->enter) + 1 != frame->enter)
        return;
    struct entry *between = &location->timeline.entries.items[frame->enter - 1];
    if (reader_region(reader, location->tree.nodes.items[between->node].region)->role == ROLE_DEVICE_DATA)
        between->node = reader_child(reader, between->node, reader->definitions->staging_region, NONE);
}

/*
 * CUDA's runtime calls its driver, and OpenACC calls either. Only the innermost call that launches, or that waits,
 * gets a record. Other functions may wait as well, if they take long enough.
 */
void device_events_end_call(struct reader *reader, const attribute_array *attributes)
{
    struct frame *frame = array_last(&reader->stack);
    enum device_action action = reader_region(reader, frame->region)->device_action;
    bool launches = device_action_launches(action);
    uint32_t *last = launches ? &reader->device.last_launch : &reader->device.last_other;
    if (*last > frame->enter ||
        (action == DEVICE_OTHER &&
         (reader->device.last_launch > frame->enter ||
          reader->now - reader->location->timeline.entries.items[frame->enter].time < DEVICE_CLOCK_ERROR)))
        return;
    staging_note(reader, frame, action);
    device_events_note_attributes(reader, attributes);
    struct device_call *call = array_push(&reader->location->device_calls);
    *call = *call_notes(reader);
    call->action = action;
    call->id = action == DEVICE_OFFLOAD ? construct_id(frame->region) : call->id;
    *last = action == DEVICE_OTHER ? *last : frame->enter;
    frame->referred_to = true;
}
