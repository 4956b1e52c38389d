/* What was wrong with a location's events. Readers only count; the counts become one warning for each kind. */
#pragma once

#include "analyzer/model/trace.h"

enum damage_kind {
    DAMAGE_MISSING_FILE,
    DAMAGE_CUT_FILE,
    DAMAGE_LOCAL_DEFINITIONS,
    DAMAGE_TIME_REVERSED,
    DAMAGE_LEFT_OPEN,
    DAMAGE_BAD_NESTING,
    DAMAGE_UNDEFINED_REGION,
    DAMAGE_TOO_DEEP,
    DAMAGE_UNDEFINED_PARTNER,
    DAMAGE_UNKNOWN_REQUEST,
    DAMAGE_OUTSIDE_CALL,
    DAMAGE_PAUSED,
    DAMAGE_STOPPED,
    DAMAGE_JUMPED_OUT,
    DAMAGE_UNUSED_READING,
    DAMAGE_KIND_COUNT
};

struct damage {
    uint64_t counts[DAMAGE_KIND_COUNT];
};

/* `damage` has an element for each location. */
void damage_report(const struct trace *trace, const struct damage *damage, GPtrArray *warnings);
