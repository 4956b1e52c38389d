/* Runs of one program at several sizes. Times are seconds. docs/reference/scaling.md defines the figures. */
#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

enum scaling { SCALING_UNKNOWN, SCALING_STRONG, SCALING_WEAK };

enum amount {
    SUM_TIME, /* These are sums over all threads. */
    SUM_COMP,
    SUM_FILES,
    SUM_MPI,
    SUM_WAITING,
    SUM_OFF_CPU,
    SUM_CORE_WAIT,
    SUM_DEVICE_RUNTIME,
    MOST_COMP,   /* Of any one thread. */
    SUM_KERNELS, /* These two are sums over all streams. */
    SUM_COPIES,
    MOST_KERNELS, /* Of any one device. */
    CRITICAL,
    AMOUNTS,
};

/* A call path's part of the working phase, without its callees. */
struct amounts {
    double of[AMOUNTS];
};

struct sized_run {
    char *name;
    struct result result;    /* Without the severities and the timeline. */
    struct amounts *amounts; /* By call path. */
    uint32_t ranks, cores, nodes, devices;
    uint32_t size;    /* Its cores or its devices, whichever the study counts. */
    uint32_t helpers; /* Threads among the cores that hardly compute, and are neither ranks nor OpenMP's. */
    double duration;
    double useful, without_core;   /* Over all threads; the second is a part of the first. */
    double in_kernels, in_runtime; /* Over all devices, and over all threads. */
    bool has_critical_path;
    json_t *efficiency; /* As in a cube, with the factors that need the first run. */
    double speedup;
    double ideal; /* What perfect scaling would leave of a time in the first run. */
};

/* A call path whose time does not scale. */
struct limit {
    uint32_t callpath; /* Into the study's. */
    double *times;     /* By run. */
    double loss;       /* In the largest run, beyond perfect scaling. */
    const char *cause; /* NULL for waiting. */
    char *growth;
    double exponent; /* Of the cores; NAN if only the largest size has the call path. */
};

typedef ARRAY(struct limit) limit_array;

/* A line of the table of efficiencies. */
struct factor {
    const char *group, *key; /* Within a run's efficiency; the group may be NULL. */
    const char *name;
    int depth;
};

struct study {
    ARRAY(struct sized_run) runs; /* By their size, and those of one size by their duration. */
    bool counts_devices;          /* The efficiencies are then the devices' too. */
    const struct factor *factors; /* One without a key ends them. */
    enum scaling scaling;
    bool is_assumed;
    char *assumption, *verdict;
    const struct sized_run *largest, *worthwhile; /* Each is the fastest of its size. */
    ARRAY(struct result_callpath) callpaths;      /* Those of the largest run. */
    limit_array limits, waits;                    /* The greatest loss first. */
    bool follows_critical_path;                   /* Or else the limits' times are means over the threads. */
    GPtrArray *notes;
    GStringChunk *strings;
};

/* What a size is a number of. */
static inline const char *study_unit(const struct study *study)
{
    return study->counts_devices ? "device" : "core";
}

/* Keeps what it needs of the result, so that one trace at a time is in memory. Start from a study that is all zero. */
bool study_add(struct study *study, const struct result *result, const char *name, GError **error);

/* After the last run has been added. */
bool study_finish(struct study *study, enum scaling scaling, GError **error);
void study_free(struct study *study);

/* A step of study_finish. */
void study_find_limits(struct study *study);

/* Whether a faster run has as many cores. */
static inline bool study_is_repeat(const struct study *study, const struct sized_run *run)
{
    return run > study->runs.items && run[-1].size == run->size;
}

/* The speed-up, which under weak scaling is multiplied by the growth of the problem. */
double study_scaled_speedup(const struct study *study, const struct sized_run *run);

/* What the largest run takes beyond perfect scaling. */
static inline double study_loss(const struct study *study)
{
    return study->largest->duration - study->largest->ideal * study->runs.items->duration;
}

/* NULL if the run lacks it. */
const json_t *factor_value(const struct factor *factor, const struct sized_run *run);
bool factor_is_shown(const struct factor *factor, const struct study *study);

GString *study_text(const struct study *study);

bool study_write_html(FILE *file, const void *study, GError **error);
bool study_write_json(FILE *file, const void *study, GError **error);
bool study_write_csv(FILE *file, const void *study, GError **error);
