/* The functions in which the computation lies. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* A function's own time wherever it is called from, with its loops and the lesser functions that were inlined into it.
 */
struct hotspot {
    uint32_t callpath; /* Its costliest. */
    uint32_t loop;     /* The call path of its costliest outermost loop, or NONE. */
    patan_time time, callpath_time, loop_time;
    int64_t samples;
    ARRAY(uint32_t) callpaths; /* All whose time it sums up. */
    bool has_gain;
    patan_time gain; /* If it were twice as fast. */
};

typedef ARRAY(struct hotspot) hotspot_array;

/* Smaller parts of the run are not worth a replay, or a line of the summary. */
#define SMALLEST_HOTSPOT_SHARE 0.01

/* The costliest first. An inlined function whose call path `is_named` stands by itself. */
hotspot_array hotspots_find(const struct findings_input *input, const struct working_phase *phase,
                            const bool *is_named);
void hotspots_free(hotspot_array *hotspots);
