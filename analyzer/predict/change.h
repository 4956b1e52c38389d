/* A change to the program or the machine, as --what-if and the findings write it. */
#pragma once

#include <patan/pattern.h>

#include "analyzer/support/failure.h"

enum change_kind {
    CHANGE_BALANCE,
    CHANGE_FASTER,
    CHANGE_NONBLOCKING,
    CHANGE_REMOVE,
    CHANGE_IDEAL_NETWORK,
    CHANGE_LATENCY,
    CHANGE_ENOUGH_CORES,
    /* No program can make the following changes, so only the findings ask for them, to find bounds. */
    CHANGE_INDEPENDENT, /* No rank waits for another. */
    CHANGE_NO_WAITING,  /* One call path waits for nothing, and takes no time. */
    CHANGE_SCALING      /* One call path's own time is multiplied by the factor. */
};

#define IDEAL_NETWORK "network=ideal"
#define ENOUGH_CORES "cores=enough"
#define INDEPENDENT_RANKS "#independent"

struct change {
    enum change_kind kind;
    double factor;
    patan_time latency;
    uint32_t callpath;
    const char *name; /* Points into the text, and may have spaces around it. NULL if the kind has none. */
};

bool change_parse(struct change *change, const char *text, GError **error);

/* New strings, which only the next function reads. It also takes INDEPENDENT_RANKS, and fails for a user's changes. */
char *change_for_no_waiting(uint32_t callpath);
char *change_for_scaling(uint32_t callpath, double factor);
bool change_parse_bound(struct change *change, const char *text);
