/* For a run that was cut off: where each rank was, what it was waiting for, and whether that was a deadlock. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

enum place_state {
    PLACE_IN_CALL,
    PLACE_POLLING,
    PLACE_AFTER_CALL, /* Outside MPI when it died. */
    PLACE_EXITED,     /* Without MPI_Finalize. */
    PLACE_FINALIZED,
    PLACE_RECORDING_STOPPED,
    PLACE_NO_EVENTS
};

/* A pending operation that its partners had not made possible. */
struct blocked_op {
    struct pending operation;
    uint32_t absence; /* For a collective operation. */
};

struct place {
    uint32_t location, rank;
    enum place_state state;
    uint32_t callpath; /* Of the last call, or OUTSIDE. */
    ARRAY(struct blocked_op) blocked_ops;
    bool needs_all;  /* If not, the call can return as soon as any one blocked operation is gone. */
    bool is_certain; /* MPI is not free to let the call return earlier. */
};

/* The ranks that had not arrived at a collective operation. */
struct absence {
    uint32_t communicator, region, arrivals;
    ARRAY(uint32_t) ranks;
};

struct deadlock {
    ARRAY(uint32_t) places; /* Each waits for the next, and the last for the first. */
    bool is_certain;
};

/* Empty for a run that came to its end. */
struct post_mortem {
    ARRAY(struct place) places; /* Each master thread, and each other thread that was in a call. */
    ARRAY(struct absence) absences;
    ARRAY(struct deadlock) deadlocks;
};

/* Only the leader gets the blocked operations and the deadlocks. */
void post_mortem_examine(struct post_mortem *result, struct trace *trace, struct exchange *exchange,
                         GPtrArray *warnings);
void post_mortem_free(struct post_mortem *result);

/* The steps of the examination. */
void post_mortem_gather(struct trace *trace, struct exchange *exchange);
void blocked_ops_find(struct post_mortem *result, const struct trace *trace);
void deadlocks_find(struct post_mortem *result, const struct trace *trace);

static inline const struct region *place_region(const struct trace *trace, const struct place *place)
{
    return callpath_region(trace, place->callpath);
}
