/* What a pattern reported about a call, on its way to the location of that call. */
#pragma once

#include "analyzer/model/timeline.h"

/* In place of `from`: `until` is an amount to add. */
#define DETECTION_AMOUNT INT64_MIN

/* Likewise: `until` is the index of a sample to charge. */
#define DETECTION_SAMPLE (INT64_MIN + 1)

struct detection {
    patan_time from, until;
    uint32_t position; /* Of the call. */
    uint32_t metric;
    struct moment cause; /* Its location is NONE if there is none. */
};

typedef ARRAY(struct detection) detection_array;
