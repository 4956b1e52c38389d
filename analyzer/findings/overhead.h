/* The recorder's own time is not the user's fault: it is never a finding's cause or place, and gets a warning instead.
 */
#pragma once

#include "analyzer/findings/working_phase.h"

static inline bool callpath_is_overhead(const struct trace *trace, uint32_t callpath)
{
    return trace->tree.nodes.items[callpath].kind == METRIC_OVERHEAD;
}

/* A metric's sum over the recorder's call paths. */
int64_t overhead_sum(const struct findings_input *input, uint32_t metric);
void overhead_warn(const struct findings_input *input, const struct working_phase *phase, GPtrArray *warnings);
