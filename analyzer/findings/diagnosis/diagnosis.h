/* What the numbers mean for the user: the findings, ranked by what fixing them would gain, and the efficiencies. */
#pragma once

#include "analyzer/findings/breakdown.h"
#include "analyzer/findings/device_uses.h"
#include "analyzer/findings/efficiency.h"
#include "analyzer/findings/hotspots.h"
#include "analyzer/findings/parallel_regions.h"
#include "analyzer/findings/unrecorded_gpu.h"

enum finding_kind {
    FINDING_CAUSE,     /* A call path that makes others wait. */
    FINDING_SERIAL,    /* One that leaves threads idle. */
    FINDING_PATTERN,   /* A pattern's time, where no cause that is reported accounts for it. */
    FINDING_TRANSFER,  /* MPI calls that are slow without waiting for anyone. */
    FINDING_GRAIN,     /* A parallel region, or its tasks, that cost more to manage than to run. */
    FINDING_STRUCTURE, /* Waiting that comes from how the ranks depend on each other. */
    FINDING_PLACEMENT, /* Threads that lack cores, or have slow ones. */
    FINDING_MEMORY,    /* Costs no time, and comes after all others. */
    FINDING_HOTSPOT    /* The function or kernel whose speed matters most, in a run with no other finding. */
};

enum trend { TREND_NONE, TREND_PHASE, TREND_GROWING };

struct finding {
    enum finding_kind kind;
    const char *remedy;
    uint32_t metric, callpath;
    int64_t time;    /* What it costs, summed over all threads. */
    patan_time gain; /* How much sooner the run would end without it. */
    GStrv changes;   /* Those whose replay gave the gain. NULL if that is only a bound. */
    ARRAY(uint32_t) ranks;
    char *text;
    const char *advice;
    struct instance worst;     /* Its location is NONE if there is none. */
    ARRAY(uint32_t) callpaths; /* Those that it sums up, if that is not just its own. */
    enum trend trend;
    struct stretch when;    /* Of a trend. */
    patan_time uncertainty; /* Of the gain, in a run with gaps; 0 if it is not known. */
    const char *memory;     /* For FINDING_MEMORY, which trouble it is. */
    double share;           /* Of the devices' or the kernels' time; 0 if it is a share of the threads'. */
};

struct ratio {
    const patan_ratio *definition;
    double value; /* Over the computation. */
};

/* The working phase once a finding is fixed, and those of the steps before. */
struct plan_step {
    uint32_t finding;
    patan_time duration;
};

struct diagnosis {
    struct working_phase phase;
    patan_time shortest_run;
    bool is_too_short;        /* Then it has no findings. */
    uint32_t outlasting_wait; /* See waits_outlasting_stretches. */
    patan_time cores_gain;    /* Of a core for each thread; 0 if that does not matter. */
    breakdown_array breakdown;
    struct efficiency efficiency;
    struct unrecorded_gpu unrecorded_gpu;
    parallel_region_array parallel_regions;
    annotated_region_array annotated_regions;
    hotspot_array hotspots;
    struct device_uses devices;
    ARRAY(struct ratio) ratios;
    ARRAY(struct finding) findings; /* The largest gain first. */
    ARRAY(struct plan_step) plan;
    int64_t *explained; /* By the catalog's delays: the costs that a finding or the recorder accounts for. */
};

/* A run whose working phase is shorter than `shortest_run` gets no findings. */
void diagnosis_make(struct diagnosis *diagnosis, const struct findings_input *input, patan_time shortest_run);
void diagnosis_free(struct diagnosis *diagnosis);
void finding_free(struct finding *finding);

/* Smaller gains than this part of the working phase are not reported. */
enum { SMALLEST_GAIN_PERCENT = 2 };

static inline bool time_reaches(const struct working_phase *phase, patan_time time, int percent)
{
    return time > 0 && (double)time * 100 >= (double)phase->duration * percent;
}

static inline bool gain_matters(const struct working_phase *phase, patan_time gain)
{
    return time_reaches(phase, gain, SMALLEST_GAIN_PERCENT);
}

/* Sets the ranks to those with at least a quarter of the worst rank's part of a row. Returns the worst. */
uint32_t finding_set_ranks(struct finding *finding, const struct trace *trace, const cell_array *row);

/* Whether the finding is at the call path, or sums it up. */
bool finding_covers(const struct finding *finding, uint32_t callpath);
