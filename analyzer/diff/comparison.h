/* Two runs side by side. Whatever comes in twos is indexed by enum side. Texts point into the two results. */
#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

enum side { BEFORE, AFTER, SIDES };

struct compared_run {
    const struct result *result;
    char *name;
    uint32_t ranks, threads;
    uint32_t *shared_callpaths; /* By the result's call paths, an index into the comparison's. */
};

/* What a call path of the comparison is in each run. */
struct counterparts {
    const char *names[SIDES]; /* NULL if the run has no such call path. */
    uint32_t sites[SIDES];    /* How many of the run's call paths it stands for. */
};

/* A metric at a call path, without the callees and summed over all locations. */
struct compared_value {
    uint32_t metric, callpath;
    int64_t values[SIDES];
};

/* A figure of the whole run. */
struct measure {
    const char *name;
    bool is_fraction; /* Or else seconds. */
    double values[SIDES];
};

typedef ARRAY(struct measure) measure_array;

struct compared_finding {
    const json_t *findings[SIDES]; /* One may be NULL. */
    uint32_t callpath;
};

struct comparison {
    struct compared_run runs[SIDES];
    ARRAY(struct result_metric) metrics;     /* Those that both runs measure, and that are not zero in both. */
    ARRAY(struct result_callpath) callpaths; /* Of either run, parents first. They have no region. */
    ARRAY(struct counterparts) counterparts; /* One for each of those. */
    ARRAY(struct compared_value) values;     /* Sorted by metric and call path. */
    measure_array overall, breakdown;        /* The breakdown is summed over all locations. */
    ARRAY(struct compared_finding) findings;
    bool has_findings; /* Whether both runs were searched for any. */
    GPtrArray *notes;  /* What a reader has to know to compare fairly. */
    GStringChunk *strings;
};

void comparison_make(struct comparison *comparison, const struct result *const *results, char *const *names);
void comparison_free(struct comparison *comparison);

/* Sums over different numbers of threads say little about the run time, so means are shown instead. */
static inline bool comparison_shows_means(const struct comparison *comparison)
{
    return comparison->runs[BEFORE].threads != comparison->runs[AFTER].threads;
}

/* The steps of comparison_make. */
void comparison_pair_callpaths(struct comparison *comparison);
void comparison_measure(struct comparison *comparison);
void comparison_pair_findings(struct comparison *comparison);

/* A metric's value at each call path of the comparison, in one run; all zero if it has no such metric. Free it. */
int64_t *comparison_sum(const struct comparison *comparison, enum side side, const char *metric);

GString *comparison_text(const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
