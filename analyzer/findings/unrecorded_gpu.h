/* A run whose GPUs tracerec has not recorded. The trace has at most the threads' time inside the runtime. */
#pragma once

#include "analyzer/findings/working_phase.h"

struct unrecorded_gpu {
    const char *runtime; /* NULL if the run has none. */
    bool is_untimed;     /* There are no samples, so the time inside it counts as computation. */
    bool is_notable;     /* That time is, or may be, too much for the run to be judged without the GPUs. */
    patan_time longest;  /* On any thread. */
    uint32_t call;       /* The call path at which most of it lies, or NONE. */
};

struct unrecorded_gpu unrecorded_gpu_measure(const struct findings_input *input, const struct working_phase *phase);

static inline bool callpath_is_in_unrecorded_gpu(const struct trace *trace, uint32_t callpath)
{
    return trace->run.unrecorded_gpu && trace->tree.nodes.items[callpath].kind == METRIC_DEVICE_RUNTIME;
}

/* The call into the runtime that has most of a metric, together with its time off the CPU; or NONE. */
uint32_t unrecorded_gpu_main_call(const struct findings_input *input, uint32_t metric);

/* What the reader has to know before anything else. NULL unless it is notable. */
char *unrecorded_gpu_text(const struct unrecorded_gpu *gpu, const struct working_phase *phase,
                          const struct trace *trace);
