#include "analyzer/findings/working_phase.h"

#include "analyzer/replay/sum_table.h"

int64_t trait_sum(const struct findings_input *input, uint64_t trait, uint32_t root, uint32_t callpath)
{
    int64_t sum = 0;
    for (uint32_t metric = BASE_METRIC_COUNT; metric < input->catalog->metrics.count; metric++)
        if (catalog_is_outermost(input->catalog, metric, trait, root))
            sum = sum_saturated(sum, cube_sum(input->cube, metric, callpath));
    return sum;
}

int64_t working_phase_sum(const struct working_phase *phase, const struct findings_input *input, uint32_t metric,
                          uint32_t callpath)
{
    return phase->is_outside[callpath] ? trait_sum(input, PATAN_IN_WORKING_PHASE, metric, callpath)
                                       : cube_sum(input->cube, metric, callpath);
}

static patan_time find_duration(const struct working_phase *phase, const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    patan_time paused = INT64_MAX, longest = 0;
    array_each (location, &trace->locations)
        if (location->info.thread == 0 && location->facts.entries)
            paused = MIN(paused, location->facts.paused);
    if (!trace_is_restricted(trace))
        return MAX(phase->end - phase->begin - (paused == INT64_MAX ? 0 : paused), 0);
    g_autofree int64_t *times = g_new0(int64_t, trace->locations.count);
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++)
        if (!phase->is_outside[callpath])
            cube_add_row(input->cube, METRIC_TIME, callpath, times);
    for (size_t i = 0; i < trace->locations.count; i++)
        longest = MAX(longest, times[i]);
    return longest;
}

static void unnamed_time_add(struct working_phase *phase, const struct findings_input *input)
{
    phase->left_out = input->cube->totals[METRIC_TIME] - phase->totals[METRIC_TIME];
    array_each (statistic, input->statistics) {
        if (statistic->kind != STATISTIC_UNNAMED || !statistic->value || trace_is_restricted(input->trace))
            continue;
        for (uint32_t metric = METRIC_TIME; metric <= METRIC_COMP; metric++)
            phase->totals[metric] = sum_saturated(phase->totals[metric], statistic->value);
        phase->computation[statistic->callpath] =
            sum_saturated(phase->computation[statistic->callpath], statistic->value);
        phase->left_out -= statistic->callpath == OUTSIDE ? 0 : statistic->value;
    }
}

/* By call path. A region that the user has asked for counts wherever it runs. */
static patan_time *outside_file_time(const struct findings_input *input)
{
    patan_time *times = g_new0(patan_time, input->trace->tree.nodes.count);
    array_each (use, &input->files->uses)
        if (!trace_is_restricted(input->trace))
            times[use->callpath] = sum_saturated(times[use->callpath], use->outside_phase);
    return times;
}

void working_phase_find(struct working_phase *phase, const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    const struct call_node *nodes = trace->tree.nodes.items;
    struct stretch bounds = working_phase_bounds(trace);
    *phase = (struct working_phase){bounds.from, bounds.until, .is_outside = g_new0(bool, trace->tree.nodes.count),
                                    .totals = g_new0(int64_t, input->catalog->metrics.count),
                                    .computation = g_new0(int64_t, trace->tree.nodes.count)};
    bool has_init = false;
    array_each (location, &trace->locations) {
        phase->threads += location_is_active_thread(location);
        has_init |= location_is_active_thread(location) && location->facts.initialised != INT64_MAX;
    }
    phase->threads = MAX(phase->threads, 1);
    g_autofree patan_time *file_time = outside_file_time(input);
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        phase->is_outside[callpath] = nodes[callpath].kind == METRIC_MPI_INIT_EXIT ||
                                      (has_init && trace->regions.items[nodes[callpath].region].role == ROLE_PROGRAM);
        if (nodes[callpath].kind == METRIC_FILE_IO)
            phase->is_outside[callpath] = nodes[nodes[callpath].parent].kind == METRIC_MPI_INIT_EXIT ||
                                          file_time[callpath] > cube_sum(input->cube, METRIC_FILE_IO, callpath) / 2;
        for (uint32_t metric = 0; phase->is_outside[callpath] && metric < input->catalog->metrics.count; metric++)
            phase->totals[metric] =
                sum_saturated(phase->totals[metric], working_phase_sum(phase, input, metric, callpath));
        phase->computation[callpath] =
            phase->is_outside[callpath]
                ? 0
                : cube_sum(input->cube,
                           nodes[callpath].kind == METRIC_DEVICE_KERNELS ? METRIC_DEVICE_KERNELS : METRIC_COMP,
                           callpath);
        if (phase->computation[callpath])
            phase->without_core =
                sum_saturated(phase->without_core, MIN(cube_sum(input->cube, METRIC_CORE_WAIT, callpath),
                                                       cube_sum(input->cube, METRIC_OFF_CPU, callpath)));
        array_each (cell, &input->cube->callpaths[callpath])
            if (!phase->is_outside[callpath])
                phase->totals[cell->metric] = sum_saturated(phase->totals[cell->metric], cell->value);
    }
    unnamed_time_add(phase, input);
    phase->duration = find_duration(phase, input);
}

void working_phase_free(struct working_phase *phase)
{
    g_free(phase->is_outside);
    g_free(phase->totals);
    g_free(phase->computation);
}
