/* What a stream ran, and the calls by which threads launch it and wait for it. All of that stays within a process. */
#pragma once

#include "analyzer/model/timeline.h"

/* What a function of a device's runtime does. */
enum device_action {
    DEVICE_OTHER,
    DEVICE_LAUNCH,
    DEVICE_LAUNCH_GRAPH, /* Of any number of operations. */
    DEVICE_OFFLOAD,      /* An OpenMP target construct. A stream runs it under the same name. */
    DEVICE_START_COPY,
    DEVICE_COPY, /* Blocking, as are the next two. */
    DEVICE_COPY_TO,
    DEVICE_COPY_FROM,
    DEVICE_SYNC_ALL,
    DEVICE_SYNC_STREAM,
    DEVICE_SYNC_EVENT,
    DEVICE_QUERY,
    DEVICE_RECORD_EVENT,
    DEVICE_ORDER_STREAM /* What the stream is given from now on waits for an event. */
};

static inline bool device_action_launches(enum device_action action)
{
    return action >= DEVICE_LAUNCH && action <= DEVICE_COPY_FROM;
}

#define NO_ID UINT64_MAX

struct device_call {
    uint64_t id;           /* Of its event, or one that it shares with its operation; or NO_ID. */
    uint32_t enter, leave; /* Positions. */
    uint32_t stream;       /* A location, or NONE if the trace does not say. */
    enum device_action action;
};

/* A kernel or a copy: an outermost region on a stream. */
struct device_operation {
    uint64_t id, bytes;
    uint32_t enter, leave;
    patan_device_operation kind;
    struct moment launch; /* Its location is NONE if the trace has none. */
    struct moment issue;  /* The moment of a thread's before which it cannot start; likewise. */
};

/* An operation, by its stream's location and its index there. */
struct operation_place {
    uint32_t stream, index;
};

/* An operation starts only when one of another stream has ended. */
struct stream_link {
    uint32_t operation;
    struct operation_place after;
};

/* The call with the index `last` returns only when an operation has ended. Those from `first` on polled in vain. */
struct device_wait {
    uint32_t first, last;
    struct operation_place awaited;
};

/* A time in which some stream of a device ran something. */
struct busy_stretch {
    patan_time from, until;
    uint32_t launcher; /* The location that launched its first operation, or NONE. */
};

typedef ARRAY(struct busy_stretch) busy_array;

/* As one process uses it. The trace cannot tell what other processes ran on the same one. */
struct device {
    const char *name;
    uint32_t rank, number; /* The number is among the process's. */
    ARRAY(uint32_t) streams;
    busy_array busy, in_kernels; /* Once the times are final. */
};
