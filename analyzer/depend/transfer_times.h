/* What the trace's own messages tell of the machine: which are sent at once, and how long a transfer takes. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* Four to an octave. */
enum { SIZE_CLASS_COUNT = 256, NO_SIZE_CLASS = SIZE_CLASS_COUNT };

/* A partner may come by chance during a call that is shorter than this. */
#define LEAST_BLOCKING (5 * PATAN_MICROSECOND)

struct transfer_times {
    uint64_t eager_limit; /* A larger message moves only once its receive is posted. */
    /* By size class, and 0 for none: the least time from a transfer's start to its end, */
    patan_time transfer[SIZE_CLASS_COUNT + 1];
    /* and the least of that which a receiver spent in its call. The rest can hide behind computation. */
    patan_time exposed[SIZE_CLASS_COUNT + 1];
};

void transfer_times_measure(struct transfer_times *times, const struct trace *trace, const struct exchange *exchange);

static inline uint16_t size_class_of(uint64_t bytes)
{
    int bits = 63 - __builtin_clzll(MAX(bytes, 4));
    return 4 * bits + (MAX(bytes, 4) >> (bits - 2) & 3);
}

static inline bool message_is_large(const struct transfer_times *times, uint64_t bytes)
{
    return bytes > times->eager_limit;
}

/* Whether the send could not complete before the receive was posted. */
bool send_awaits_post(const struct transfer_times *times, const struct trace *trace, const struct receive *receive);
