/* What a timeline shows of a location, call by call. */
#pragma once

#include <patan/pattern.h>
#include <stdbool.h>

/* Kinds of time. All but the last exclude each other, and what they leave of the time is idle. */
enum share {
    SHARE_COMPUTATION,
    SHARE_MPI,
    SHARE_THREADS,
    SHARE_OVERHEAD,
    SHARE_DEVICE_RUNTIME,
    SHARE_KERNELS,
    SHARE_COPIES,
    SHARE_DEVICE_WAITING,
    SHARE_MPI_WAITING,
    SHARE_THREAD_WAITING,
    SHARE_CRITICAL,
    SHARE_COUNT
};

extern const char *const share_names[SHARE_COUNT];

static inline bool share_is_of_devices(enum share share)
{
    return share >= SHARE_DEVICE_RUNTIME && share <= SHARE_DEVICE_WAITING;
}

enum item_kind {
    ITEM_STRETCH,   /* A stretch of one location, to which the items up to the next such one belong. */
    ITEM_STEP,      /* At `from` the location goes to the call path. */
    ITEM_WAIT,      /* For the peer, which got to its call path at `peer_time`. */
    ITEM_MESSAGE,   /* From the peer's call path, entered at `peer_time`, to the call path, left at `until`. */
    ITEM_CRITICAL,  /* A part of the critical path. */
    ITEM_OPERATION, /* A kernel or a copy on a stream. The peer entered the call that launched it at `peer_time`. */
    ITEM_ENTER,     /* These two take the place of the steps in the stream of all events. */
    ITEM_LEAVE,
    ITEM_GAP /* Also only there: a time of which the trace has just sums. */
};

/* Call paths are the result's, or NONE. */
struct detail_item {
    enum item_kind kind;
    uint32_t location, callpath;
    uint32_t metric;              /* Of a wait. */
    enum share share;             /* Of a step or an enter. */
    uint32_t peer, peer_callpath; /* The location is NONE if there is none. */
    uint32_t number;              /* Of a message or an operation in the stream, among those of its location. */
    patan_time from, until, peer_time;
    patan_time queued; /* Of an operation: since its launch returned or, if that was later, began. */
    uint64_t bytes;
};

typedef void item_receiver(const struct detail_item *item, void *context);
