#include "analyzer/findings/efficiency.h"

#include "analyzer/support/sort.h"

struct spread {
    double sum, largest, count;
};

static void spread_add(struct spread *spread, patan_time value)
{
    *spread = (struct spread){spread->sum + (double)value, MAX(spread->largest, (double)value), spread->count + 1};
}

static struct factors factors_of(struct spread useful, double duration)
{
    double mean = useful.sum / useful.count;
    return (struct factors){mean / duration, mean / useful.largest, .communication = useful.largest / duration};
}

static struct efficiency efficiency_of(struct spread threads, struct spread ranks, patan_time duration)
{
    if (!threads.largest || !ranks.largest || duration <= 0)
        return (struct efficiency){0};
    struct factors all = factors_of(threads, (double)duration), mpi = factors_of(ranks, (double)duration);
    struct factors openmp = {all.parallel / mpi.parallel, all.load_balance / mpi.load_balance,
                             .communication = all.communication / mpi.communication};
    return (struct efficiency){true, ranks.count > 1 && threads.count > ranks.count, 0, all, mpi, openmp};
}

/* Over the call paths that are marked. With `counts_devices`, time in a device's runtime is useful too. */
static struct annotated_region callpaths_measure(const struct findings_input *input, const bool *counts,
                                                 bool counts_devices)
{
    const struct trace *trace = input->trace;
    size_t width = trace->locations.count;
    g_autofree int64_t *time = g_new0(int64_t, 3 * width);
    int64_t *useful = time + width, *in_mpi = useful + width;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        if (counts[callpath]) {
            cube_add_row(input->cube, METRIC_TIME, callpath, time);
            cube_add_row(input->cube, METRIC_COMP, callpath, useful);
            cube_add_row(input->cube, METRIC_FILE_IO, callpath, useful);
            if (counts_devices)
                cube_add_row(input->cube, METRIC_DEVICE_RUNTIME, callpath, useful);
            cube_add_row(input->cube, METRIC_MPI, callpath, in_mpi);
        }
    }
    struct spread threads = {0}, ranks = {0};
    patan_time duration = 0;
    for (size_t i = 0; i < width; i++) {
        if (!time[i] || trace->locations.items[i].info.kind != PATAN_THREAD)
            continue;
        duration = MAX(duration, time[i]);
        spread_add(&threads, useful[i]);
        if (trace->locations.items[i].info.thread == 0)
            spread_add(&ranks, time[i] - in_mpi[i]);
    }
    return (struct annotated_region){NONE, duration, efficiency_of(threads, ranks.count ? ranks : threads, duration)};
}

annotated_region_array annotated_regions_measure(const struct findings_input *input)
{
    enum { MOST_REGIONS = 100 };
    const struct trace *trace = input->trace;
    const struct call_node *nodes = trace->tree.nodes.items;
    size_t count = trace->tree.nodes.count;
    /* A program may have thousands, so only those with the most time, a first estimate of the duration, are measured.
     */
    g_autofree patan_time *inclusive = g_new0(patan_time, count);
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        inclusive[callpath] = sum_saturated(inclusive[callpath], cube_sum(input->cube, METRIC_TIME, callpath));
        inclusive[nodes[callpath].parent] = sum_saturated(inclusive[nodes[callpath].parent], inclusive[callpath]);
    }
    annotated_region_array regions = {0};
    struct id_map index_by_name = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++) {
        const struct region *region = callpath_region(trace, callpath);
        if (region->role != ROLE_ANNOTATION || !inclusive[callpath] || nodes[callpath].is_excluded)
            continue;
        uint32_t index = id_map_number(&index_by_name, (uintptr_t)region->name);
        if (index == regions.count)
            *array_push(&regions) = (struct annotated_region){.callpath = callpath};
        regions.items[index].duration = sum_saturated(regions.items[index].duration, inclusive[callpath]);
    }
    id_map_free(&index_by_name);
    array_sort(&regions, a->duration > b->duration);
    regions.count = MIN(regions.count, MOST_REGIONS);

    g_autofree bool *within = g_new0(bool, count);
    array_each (region, &regions) {
        uint32_t first = region->callpath;
        for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++)
            within[callpath] = within[nodes[callpath].parent] ||
                               (callpath_region(trace, callpath)->role == ROLE_ANNOTATION &&
                                callpath_region(trace, callpath)->name == callpath_region(trace, first)->name);
        *region = callpaths_measure(input, within, true);
        region->callpath = first;
    }
    array_sort(&regions, a->duration > b->duration);
    return regions;
}

static struct efficiency factors_measure(const struct findings_input *input, const struct working_phase *phase)
{
    const struct trace *trace = input->trace;
    if (trace_is_restricted(trace)) {
        g_autofree bool *inside = g_new(bool, trace->tree.nodes.count);
        for (size_t callpath = 0; callpath < trace->tree.nodes.count; callpath++)
            inside[callpath] = !phase->is_outside[callpath];
        return callpaths_measure(input, inside, false).efficiency;
    }
    struct spread threads = {0}, ranks = {0};
    array_each (statistic, input->statistics) {
        if (statistic->kind == STATISTIC_USEFUL)
            spread_add(&threads, statistic->value);
        else if (statistic->kind == STATISTIC_OUTSIDE_MPI &&
                 trace->locations.items[statistic->location].info.thread == 0)
            spread_add(&ranks, statistic->value);
    }
    return efficiency_of(threads, ranks, phase->duration);
}

struct efficiency efficiency_measure(const struct findings_input *input, const struct working_phase *phase)
{
    if (trace_mostly_hung(input->trace))
        return (struct efficiency){0};
    struct efficiency efficiency = factors_measure(input, phase);
    /* Only a recorder that samples measures the time off the CPU. */
    bool is_measured = phase->totals[METRIC_OFF_CPU];
    array_each (location, &input->trace->locations)
        is_measured |= location->facts.cpu_time > 0;
    double files = (double)phase->totals[METRIC_FILE_IO], work = (double)phase->totals[METRIC_COMP] + files;
    if ((is_measured || files) && work)
        efficiency.running = MAX(1 - ((double)phase->totals[METRIC_OFF_CPU] + files) / work, 1e-9);
    return efficiency;
}

void efficiency_split(struct efficiency *efficiency, patan_time duration, patan_time ideal_gain)
{
    if (!efficiency->is_known)
        return;
    double least = MIN(MAX(efficiency->all.communication, efficiency->mpi.communication), 1);
    double transfer = CLAMP(1 - (double)ideal_gain / (double)duration, least, 1);
    efficiency->all.transfer = efficiency->mpi.transfer = transfer;
    efficiency->all.serialisation = efficiency->all.communication / transfer;
    efficiency->mpi.serialisation = efficiency->mpi.communication / transfer;
}
