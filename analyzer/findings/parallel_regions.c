#include "analyzer/findings/parallel_regions.h"

#include "analyzer/support/sort.h"

static enum region_role role_at(const struct trace *trace, uint32_t callpath)
{
    return callpath == OUTSIDE ? ROLE_PLAIN : trace->regions.items[trace->tree.nodes.items[callpath].region].role;
}

static void region_add(struct parallel_region *region, const struct findings_input *input, uint32_t callpath,
                       bool in_task)
{
#define SUM(metric) cube_sum(input->cube, metric, callpath)
#define WAITING_IN(kind) trait_sum(input, TRAIT_WAITING, kind, callpath)
    const struct trace *trace = input->trace;
    patan_time at_implicit_barrier = WAITING_IN(METRIC_OMP_IBARRIER);
    bool after_single = role_at(trace, trace->tree.nodes.items[callpath].parent) == ROLE_SINGLE;
    region->work += SUM(METRIC_COMP) + SUM(METRIC_FILE_IO);
    region->task_work += in_task ? SUM(METRIC_COMP) + SUM(METRIC_FILE_IO) : 0;
    region->tasks += role_at(trace, callpath) == ROLE_TASK ? SUM(METRIC_VISITS) : 0;
    region->management += SUM(METRIC_OMP_MANAGEMENT);
    region->synchronisation += SUM(METRIC_OMP_SYNCHRONIZATION) + SUM(METRIC_OMP_FLUSH) - at_implicit_barrier;
    region->imbalance += after_single ? 0 : at_implicit_barrier;
    region->limited_parallelism += SUM(METRIC_OMP_LIMITED_PARALLELISM) + (after_single ? at_implicit_barrier : 0);
    region->team_overhead += SUM(METRIC_OMP_BARRIER) - WAITING_IN(METRIC_OMP_BARRIER);
    region->task_overhead += SUM(METRIC_OMP_TASKWAIT) - WAITING_IN(METRIC_OMP_TASKWAIT);
    *(callpath == region->callpath ? &region->team_overhead : &region->task_overhead) += SUM(METRIC_OMP_MANAGEMENT);
}

/* A nested region's figures are its own, and not also the outer one's. */
parallel_region_array parallel_regions_measure(const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    parallel_region_array regions = {0};
    g_autofree uint32_t *region_of = g_new(uint32_t, trace->tree.nodes.count);
    g_autofree bool *in_task = g_new0(bool, trace->tree.nodes.count);
    region_of[OUTSIDE] = NONE;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        uint32_t parent = trace->tree.nodes.items[callpath].parent;
        region_of[callpath] = role_at(trace, callpath) == ROLE_PARALLEL ? regions.count : region_of[parent];
        in_task[callpath] =
            role_at(trace, callpath) == ROLE_TASK || (in_task[parent] && region_of[callpath] == region_of[parent]);
        if (region_of[callpath] == regions.count)
            *array_push(&regions) = (struct parallel_region){.callpath = callpath};
        if (region_of[callpath] < regions.count)
            region_add(&regions.items[region_of[callpath]], input, callpath, in_task[callpath]);
    }
    array_each (statistic, input->statistics)
        if (statistic->kind == STATISTIC_RUNS && region_of[statistic->callpath] < regions.count)
            regions.items[region_of[statistic->callpath]].runs += statistic->value;
    array_sort(&regions, parallel_region_overhead(a) > parallel_region_overhead(b));
    return regions;
}
