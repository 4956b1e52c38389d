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

struct diff {
    struct compared_run runs[SIDES];
    ARRAY(struct result_metric) metrics;     /* Those that both runs measure, and that are not zero in both. */
    ARRAY(struct result_callpath) callpaths; /* Of either run, parents first. They have no region. */
    ARRAY(struct counterparts) counterparts; /* One for each of those. */
    ARRAY(struct compared_value) values;     /* Sorted by metric and call path. */
    measure_array overall, breakdown;        /* The breakdown is summed over all locations. */
    measure_array devices, kernels; /* Summed over all devices. The kernels include copies, the largest change first. */
    ARRAY(struct compared_finding) findings;
    bool has_findings; /* Whether both runs were searched for any. */
    GPtrArray *notes;  /* What a reader has to know to compare fairly. */
    GStringChunk *strings;
};

void diff_make(struct diff *diff, const struct result *const *results, char *const *names);
void diff_free(struct diff *diff);

/* Sums over different numbers of threads or devices say little about the run time, so means are shown instead. */
static inline bool diff_shows_means(const struct diff *diff)
{
    uint32_t before = diff->runs[BEFORE].result->device_count, after = diff->runs[AFTER].result->device_count;
    return diff->runs[BEFORE].threads != diff->runs[AFTER].threads || (before && after && before != after);
}

static inline bool diff_has_devices(const struct diff *diff)
{
    return diff->runs[BEFORE].result->device_count || diff->runs[AFTER].result->device_count;
}

/* The steps of diff_make. */
void diff_pair_callpaths(struct diff *diff);
void diff_measure(struct diff *diff);
void diff_pair_findings(struct diff *diff);

/* These two need only the call paths to be paired. The first looks for a function of the program's own in both runs. */
bool diff_is_one_program(const struct diff *diff);
void diff_free_pairs(struct diff *diff);

/* A metric's value at each call path of the comparison, in one run; all zero if it has no such metric. Free it. */
int64_t *diff_sum(const struct diff *diff, enum side side, const char *metric);

GString *diff_text(const struct diff *diff);
json_t *diff_json(const struct diff *diff);

bool diff_write_html(FILE *file, const void *diff, GError **error);
bool diff_write_json(FILE *file, const void *diff, GError **error);
bool diff_write_csv(FILE *file, const void *diff, GError **error);
