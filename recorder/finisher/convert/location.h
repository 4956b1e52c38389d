/* Writes one thread's way through the call tree, in either of OTF2's two forms. */
#pragma once

#include "recorder/finisher/convert/memory_course.h"
#include "recorder/finisher/definitions/definitions.h"
#include "recorder/format/counters.h"

#include <stdbool.h>

enum { COUNTER_CLASS = 0 };

struct reading {
    uint8_t count;
    OTF2_MetricValue values[COUNTERS_MAX];
};

struct location {
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes; /* for the next leave */
    bool enter_leave;
    bool is_muted;                 /* enters and leaves are not written */
    const struct context *frames;  /* where the last enter or leave left the thread */
    const struct context *context; /* where the last event left the thread */
    const struct context *region;  /* the innermost call or scope, if it is an open region; else NULL */
    uint64_t time;                 /* of the last event */
    const struct reading *reading; /* the counters' latest, or NULL */
    bool has_counted;
    uint64_t leave_time; /* with enter_leave: of the latest leave, and how many events there were after it */
    uint64_t leave_event_count;
    struct memory_course memory;
};

static inline void location_write_memory(struct location *location, uint64_t until)
{
    if (G_UNLIKELY(location->memory.process && location->memory.due < until && location->time <= until))
        memory_course_write(&location->memory, location->writer, location->time, until);
}

/* OTF2 demands that a location's time never runs backwards. */
static inline void location_advance(struct location *location, uint64_t time)
{
    /* Frames that are left later may end before this time. */
    if (!location->enter_leave)
        location_write_memory(location, time);
    location->time = MAX(location->time, time);
}

/* How many outer frames two paths share: as contexts, or else as functions wherever these make their calls. */
uint32_t contexts_shared_depth(const struct context *a, const struct context *b, bool by_region);

/* How many of these frames the thread is known not to have left since its last event. */
uint32_t location_shared_depth(const struct location *location, const struct context *frames);

/* Enters the frames that are known only from unwinding, ahead of an event that is no enter. */
void location_enter_frames(struct location *location, uint64_t time, const struct context *frames);

void location_write_reading(struct location *location, uint64_t time);

/* Advances, and writes any counters for the event that follows. Enters and leaves do that themselves. */
static inline void location_count_at(struct location *location, uint64_t time)
{
    if (location->reading)
        location_write_reading(location, time);
    else
        location_advance(location, time);
}

static inline void location_count(struct location *location)
{
    location_count_at(location, location->time);
}

void location_enter(struct location *location, uint64_t time, const struct context *context);
/* Leaves at the location's time. */
void location_leave(struct location *location, const struct context *context);
/* Leaves the frames that are known only from unwinding, after the last call. */
void location_leave_frames(struct location *location);
