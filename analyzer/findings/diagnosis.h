/* What the numbers mean for the user: the findings, ranked by what fixing them would gain, and the efficiencies. */
#pragma once

#include "analyzer/findings/breakdown.h"
#include "analyzer/findings/efficiency.h"
#include "analyzer/findings/hotspots.h"
#include "analyzer/findings/parallel_regions.h"

enum finding_kind {
    FINDING_CAUSE,    /* A call path that makes others wait. */
    FINDING_SERIAL,   /* One that leaves threads idle. */
    FINDING_PATTERN,  /* A pattern's time, where no cause that is reported accounts for it. */
    FINDING_TRANSFER, /* An MPI call that is slow without waiting for anyone. */
    FINDING_GRAIN     /* A parallel region, or its tasks, that cost more to manage than to run. */
};

enum trend { TREND_NONE, TREND_PHASE, TREND_GROWING };

struct finding {
    enum finding_kind kind;
    uint32_t metric, callpath;
    int64_t time;    /* What it costs, summed over all threads. */
    patan_time gain; /* An estimate of how much sooner the run would end without it. */
    ARRAY(uint32_t) ranks;
    char *text;
    const char *advice;
    struct instance worst;     /* Its location is NONE if there is none. */
    ARRAY(uint32_t) callpaths; /* Those that it sums up, if that is not just its own. */
    enum trend trend;
    struct stretch when; /* Of a trend. */
};

struct ratio {
    const patan_ratio *definition;
    double value; /* Over the computation. */
};

struct diagnosis {
    struct working_phase phase;
    breakdown_array breakdown;
    struct efficiency efficiency;
    parallel_region_array parallel_regions;
    annotated_region_array annotated_regions;
    hotspot_array hotspots;
    ARRAY(struct ratio) ratios;
    ARRAY(struct finding) findings; /* The largest gain first. */
    int64_t *explained; /* By the catalog's delays: the costs that a finding or the recorder accounts for. */
};

void diagnosis_make(struct diagnosis *diagnosis, const struct findings_input *input);
void diagnosis_free(struct diagnosis *diagnosis);

/* Smaller gains than this part of the working phase are not reported. */
enum { SMALLEST_GAIN_PERCENT = 2 };

static inline bool gain_matters(const struct working_phase *phase, patan_time gain)
{
    return gain > 0 && (double)gain * 100 >= (double)phase->duration * SMALLEST_GAIN_PERCENT;
}

/* The steps that add findings. */
void causes_find(struct diagnosis *diagnosis, const struct findings_input *input);
void transfers_find(struct diagnosis *diagnosis, const struct findings_input *input);
void pattern_findings_find(struct diagnosis *diagnosis, const struct findings_input *input);

/* Adds to the findings' texts how they change over time. */
void trends_find(struct diagnosis *diagnosis, const struct findings_input *input);

/* Sets the ranks to those with at least a quarter of the worst rank's part of a row. Returns the worst. */
uint32_t finding_set_ranks(struct finding *finding, const struct trace *trace, const cell_array *row);
