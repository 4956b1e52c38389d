/* Who needs whom in one collective operation, worked out from all its members' arrivals in time linear in their number.
 */
#pragma once

#include "analyzer/read/timeline.h"

/* What a member tells the process that hosts the operation. */
struct arrival {
    patan_time begin, end;
    struct moment start;
    uint32_t communicator, sequence; /* Together they identify the operation. */
    uint32_t member, root;
    uint32_t record; /* Among its process's collectives. */
    uint8_t operation;
    bool sends, receives;
};

/* The host's answer. */
struct verdict {
    patan_time awaited_begin, first_end;
    struct moment awaited;
    uint32_t record;
};

/*
 * Fills a verdict for each arrival; both are in member order. `second_side` is as in struct communicator. Fails if the
 * members disagree about the operation or its root.
 */
bool rendezvous_judge(const struct arrival *const *arrivals, uint32_t count, uint32_t second_side,
                      struct verdict *verdicts);
