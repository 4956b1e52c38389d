#include "recorder/finisher/convert/location.h"

#include <string.h>

inline uint32_t contexts_shared_depth(const struct context *a, const struct context *b, bool by_region)
{
    if (a == b)
        return context_depth(a);
    uint32_t shared = MIN(context_depth(a), context_depth(b));
    a = context_ancestor(a, shared);
    b = context_ancestor(b, shared);
    for (; a && b && a != b; a = a->parent, b = b->parent)
        if (!by_region || a->region != b->region)
            shared = a->depth - 1;
    return shared;
}

inline uint32_t location_shared_depth(const struct location *location, const struct context *frames)
{
    uint32_t shared = contexts_shared_depth(location->context, frames, location->enter_leave);
    /* An open region has a context for each line from which it calls, and is the same visit in all of them. */
    const struct context *region = location->region;
    if (region && region->depth == shared + 1 && context_depth(frames) > shared &&
        context_ancestor(frames, region->depth)->region == region->region)
        shared++;
    return shared;
}

static uint64_t location_event_count(const struct location *location)
{
    uint64_t count = 0;
    OTF2_EvtWriter_GetNumberOfEvents(location->writer, &count);
    return count;
}

static void reading_write(const struct reading *reading, const struct location *location)
{
    OTF2_Type types[COUNTERS_MAX];
    memset(types, OTF2_TYPE_UINT64, sizeof types);
    OTF2_EvtWriter_Metric(location->writer, NULL, location->time, COUNTER_CLASS, reading->count, types,
                          reading->values);
}

void location_write_reading(struct location *location, uint64_t time)
{
    const struct reading *reading = location->reading;
    if (!location->has_counted) {
        /* Readers take the first reading as the base. If the thread has begun before it, it began with zeros. */
        if (location_event_count(location) > 0)
            reading_write(&(struct reading){.count = reading->count}, location);
        location->has_counted = true;
    }
    location_advance(location, time);
    reading_write(reading, location);
}

static void location_leave_to(struct location *location, uint32_t depth)
{
    for (; context_depth(location->context) > depth; location->context = location->context->parent)
        OTF2_EvtWriter_Leave(location->writer, NULL, location->time, location->context->region);
}

static void location_enter_from(struct location *location, uint32_t depth, const struct context *context)
{
    if (context_depth(context) <= depth)
        return;
    location_enter_from(location, depth, context->parent);
    OTF2_EvtWriter_Enter(location->writer, NULL, location->time, context->region);
}

void location_enter(struct location *location, uint64_t time, const struct context *context)
{
    if (G_UNLIKELY(location->is_muted))
        return;
    uint32_t shared = location_shared_depth(location, context->parent);
    if (location->enter_leave) {
        /* The time between two calls belongs to the frames that both share. */
        location_leave_to(location, shared);
        location_write_memory(location, time);
        location_count_at(location, time);
        location_enter_from(location, shared, context);
    } else {
        location_count_at(location, time);
        OTF2_EvtWriter_CallingContextEnter(location->writer, NULL, location->time, context->id,
                                           context->depth - shared + 1);
    }
    location->context = location->frames = context;
}

void location_enter_frames(struct location *location, uint64_t time, const struct context *frames)
{
    if (G_UNLIKELY(location->is_muted))
        return;
    if (location->enter_leave) {
        uint32_t shared = contexts_shared_depth(location->context, frames, true);
        location_leave_to(location, shared);
        location_advance(location, time);
        location_enter_from(location, shared, frames);
        location->context = frames;
    }
    location_advance(location, time);
}

void location_leave(struct location *location, const struct context *context)
{
    if (G_UNLIKELY(location->is_muted))
        return;
    if (location->enter_leave) {
        /* The frames within end with their last call, unless a later event has been written. */
        uint64_t time = location->time;
        if (location_event_count(location) == location->leave_event_count)
            location->time = location->leave_time;
        location_leave_to(location, context->depth);
        location_count_at(location, time);
        OTF2_EvtWriter_Leave(location->writer, location->attributes, time, context->region);
        location->leave_time = time;
        location->leave_event_count = location_event_count(location);
    } else {
        location_count(location);
        OTF2_EvtWriter_CallingContextLeave(location->writer, location->attributes, location->time, context->id);
    }
    location->context = location->frames = context->parent;
}

void location_leave_frames(struct location *location)
{
    if (location->enter_leave)
        location_leave_to(location, 0);
}
