/* Who waits for whom in one collective operation, worked out from its n members' arrivals in time n log n at most. */
#pragma once

#include "analyzer/model/trace.h"

/* What a member tells the process that hosts the operation. */
struct member_call {
    patan_time begin, end;
    struct moment start;
    uint32_t communicator, sequence; /* Together they identify the operation. */
    uint32_t member, root, sources;
    uint32_t record; /* Among its process's collectives. */
    uint8_t operation;
    bool sends, receives, is_blocking;
};

/* The host's answer. */
struct collective_wait {
    patan_time awaited_begin, last_arrived_begin, root_begin, first_end;
    struct moment awaited, last_arrived, root_start;
    uint32_t record;
};

/* Fills a wait for each arrival; both are in member order. Fails if the members disagree about the operation or its
 * root. */
bool collective_waits_find(const struct trace *trace, const struct member_call *const *arrivals,
                           struct collective_wait *waits);
