/* What OpenMP costs in each parallel region. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* Sums over all threads, with everything that the region calls. */
struct parallel_region {
    uint32_t callpath;
    int64_t runs, tasks;
    patan_time work, task_work;
    patan_time synchronisation, imbalance, limited_parallelism, management;
    patan_time team_overhead; /* Forks, joins, and barriers once all have arrived. */
    patan_time task_overhead; /* Creating tasks, and waiting for those that are done. */
};

typedef ARRAY(struct parallel_region) parallel_region_array;

static inline patan_time parallel_region_overhead(const struct parallel_region *region)
{
    return region->synchronisation + region->imbalance + region->limited_parallelism + region->management;
}

/* The most overhead first. */
parallel_region_array parallel_regions_measure(const struct findings_input *input);
