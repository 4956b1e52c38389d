/* The functions in which the samples found the computation. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* A function's own time wherever it is called from, with its loops and what was inlined into it. */
struct hotspot {
    uint32_t callpath; /* Its costliest. */
    uint32_t loop;     /* The call path of its costliest outermost loop, or NONE. */
    patan_time time, callpath_time, loop_time;
    int64_t samples;
};

typedef ARRAY(struct hotspot) hotspot_array;

/* The costliest first; none if the trace has no samples. */
hotspot_array hotspots_find(const struct findings_input *input, const struct working_phase *phase);
