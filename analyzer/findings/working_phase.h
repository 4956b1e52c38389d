/* What the diagnosis is made from, and the measure that it holds everything against. */
#pragma once

#include "analyzer/blame/blame.h"
#include "analyzer/cube/cube.h"
#include "analyzer/findings/data_space.h"
#include "analyzer/findings/file_uses.h"
#include "analyzer/findings/memory_use.h"
#include "analyzer/findings/statistics.h"
#include "analyzer/predict/predictor.h"
#include "analyzer/replay/estimates.h"

struct findings_input {
    const struct trace *trace;
    const struct catalog *catalog;
    const struct cube *cube;
    const struct blame *blame;
    const statistic_array *statistics;
    const struct data_space *data_space;
    struct predictor *predictor;
    const struct file_uses *files;
    const struct memory_use *memory;
    const struct estimates *estimates;
};

/* The run without its start-up and shutdown, which would drown a short one. Waiting in MPI_Finalize belongs to it. */
struct working_phase {
    patan_time begin, end; /* From the first leave of MPI_Init to the last enter of MPI_Finalize. */
    patan_time duration;   /* Less pauses; in an analysis of one region, the longest that any thread was in it. */
    bool *is_outside;      /* By call path: MPI_Init, MPI_Finalize, and the program before and after them. */
    int64_t *totals;       /* By metric. */
    int64_t *computation;  /* By call path; for a kernel, its time on devices. */
    int64_t left_out;      /* The cube's time that is not the phase's. */
    int64_t without_core;  /* The part of the time off the CPU that was waiting for a core. */
    uint32_t threads;
};

/* A time from fewer samples is uncertain by a fifth or more. */
enum { FEW_SAMPLES = 25 };

/* Whether only samples know of the call path. Time off the CPU is measured. */
static inline bool callpath_is_estimated(const struct trace *trace, uint32_t callpath)
{
    return trace->tree.nodes.items[callpath].grade == NODE_SAMPLED &&
           callpath_region(trace, callpath)->role != ROLE_OFF_CPU;
}

static inline bool trace_is_restricted(const struct trace *trace)
{
    return trace->tree.nodes.items[OUTSIDE].is_excluded;
}

void working_phase_find(struct working_phase *phase, const struct findings_input *input);
void working_phase_free(struct working_phase *phase);

/* The sum at a call path of the patterns' metrics with the trait, within `root` or else NONE; each part counts once. */
int64_t trait_sum(const struct findings_input *input, uint64_t trait, uint32_t root, uint32_t callpath);

/* A metric's sum at a call path, as far as it belongs to the phase. */
int64_t working_phase_sum(const struct working_phase *phase, const struct findings_input *input, uint32_t metric,
                          uint32_t callpath);

static inline double working_phase_share(const struct working_phase *phase, int64_t time)
{
    return (double)time / (double)MAX(phase->totals[METRIC_TIME], 1);
}
