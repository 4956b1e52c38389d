/* The order of kernels and copies, on their streams and on their devices. */
#pragma once

#include "analyzer/model/trace.h"

/* A recorder converts a device's times to the host's clock, and may be off by this much. */
#define DEVICE_CLOCK_ERROR (20 * PATAN_MICROSECOND)

static inline struct device_operation *operation_at(const struct trace *trace, struct operation_place place)
{
    return &trace->locations.items[place.stream].operations.items[place.index];
}

static inline struct stretch operation_times(const struct trace *trace, struct operation_place place)
{
    const struct device_operation *operation = operation_at(trace, place);
    return (struct stretch){trace_time(trace, place.stream, operation->enter),
                            trace_time(trace, place.stream, operation->leave)};
}

/* Of the operations that it has to follow, the one that ends last. Its stream is NONE if there is none. */
struct operation_place operation_predecessor(const struct trace *trace, struct operation_place place);

/* A call, among those of all threads of its process. */
struct timed_call {
    struct stretch when;
    const struct device_call *call;
    uint32_t location;
};

typedef ARRAY(struct timed_call) timed_call_array;

/* In the order of their enters. */
timed_call_array device_calls_merge(const struct trace *trace, const struct process *process);

enum { ONLY_KERNELS = 1, ONLY_INCLUDED = 2 /* Within the region that the user asked for. */ };

busy_array device_find_busy(const struct trace *trace, const struct device *device, unsigned filter);

/* How much of a stretch they cover. */
patan_time busy_time_within(const busy_array *busy, struct stretch within);

/* A stream may be defined and never used. */
bool device_is_used(const struct trace *trace, const struct device *device);
