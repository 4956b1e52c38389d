/*
 * Findings from the metrics about devices that have advice. That a thread waits for its device is none: it has to.
 * What could be otherwise are the times in which the device runs no kernel. All gains are bounds.
 */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

typedef ARRAY(uint32_t) callpath_array;

struct search {
    const struct diagnosis *diagnosis;
    const struct findings_input *input;
    uint32_t metric;
    bool is_idling;
    int64_t sharers; /* The devices; or for the time of threads, the ranks that have any. */
};

bool metric_is_of_devices(const struct catalog *catalog, uint32_t metric)
{
    return catalog_has_trait(catalog, metric, PATAN_LEAVES_DEVICE_IDLE) ||
           catalog_is_within(catalog, metric, METRIC_DEVICE_TIME) ||
           catalog_is_within(catalog, metric, METRIC_DEVICE_RUNTIME);
}

static int64_t count_sharers(const struct device_uses *uses, bool are_devices)
{
    int64_t count = 1;
    for (size_t i = 1; i < uses->devices.count; i++)
        count += are_devices || uses->devices.items[i].device->rank != uses->devices.items[i - 1].device->rank;
    return count;
}

static uint32_t kind_at(const struct search *search, uint32_t callpath)
{
    return search->input->trace->tree.nodes.items[callpath].kind;
}

/* Files, threading, the recording, and MPI calls that do little but wait have findings of their own. */
static int64_t time_at(const struct search *search, uint32_t callpath)
{
    uint32_t kind = kind_at(search, callpath);
    if (kind_is_transfer(kind) && cube_sum(search->input->cube, METRIC_MPI, callpath) / 4 * 3 <
                                      trait_sum(search->input, TRAIT_WAITING, METRIC_MPI, callpath))
        return 0;
    return kind == METRIC_COMP || kind == METRIC_DEVICE_RUNTIME || kind_is_on_device(kind) || kind_is_transfer(kind)
               ? working_phase_sum(&search->diagnosis->phase, search->input, search->metric, callpath)
               : 0;
}

/*
 * A device that idles while its thread waits, for other ranks or for another device, is helped only by overlap. That
 * hides no more than the device has to do. Returns this limit, or 0 for other time.
 */
static patan_time overlap_limit(const struct search *search, uint32_t callpath)
{
    const struct device_uses *uses = &search->diagnosis->devices;
    if (!search->is_idling || kind_is_mpi(kind_at(search, callpath)))
        return search->is_idling ? MAX(device_uses_longest(uses), 1) : 0;
    int64_t not_waiting = cube_sum(search->input->cube, METRIC_DEVICE_RUNTIME, callpath) -
                          trait_sum(search->input, TRAIT_WAITING, METRIC_DEVICE_RUNTIME, callpath);
    return kind_at(search, callpath) == METRIC_DEVICE_RUNTIME && time_at(search, callpath) / 2 > not_waiting
               ? device_uses_in_turn(uses)
               : 0;
}

static char *name_of_spot(const struct trace *trace, uint32_t callpath)
{
    g_autofree char *caller = name_of_caller(trace, callpath);
    while (kind_is_on_device(trace->tree.nodes.items[callpath].kind) &&
           trace->tree.nodes.items[callpath].parent != OUTSIDE)
        callpath = trace->tree.nodes.items[callpath].parent;
    g_autofree char *call = name_of_region(callpath_region(trace, callpath));
    return trace->tree.nodes.items[callpath].kind == METRIC_COMP || strcmp(call, caller) == 0
               ? g_strdup_printf("`%s`", caller)
               : g_strdup_printf("`%s` from `%s`", call, caller);
}

static void append_copies(GString *text, const struct search *search, const callpath_array *callpaths)
{
    int64_t copies = 0, bytes = 0;
    array_each (callpath, callpaths) {
        copies = sum_saturated(copies, cube_sum(search->input->cube, METRIC_VISITS, *callpath));
        bytes = sum_saturated(bytes, cube_sum(search->input->cube, METRIC_DEVICE_BYTES, *callpath));
    }
    g_autofree char *count = text_number(copies), *size = text_bytes((double)bytes);
    if (bytes && copies)
        g_string_append_printf(text, " In all, %s %s %s there.", count, copies == 1 ? "copy moves" : "copies move",
                               size);
}

/* The first of the call paths is the costliest. */
static void device_propose(proposal_array *proposals, const struct search *search, const callpath_array *callpaths,
                           int64_t time)
{
    const struct findings_input *input = search->input;
    const patan_metric *declared = &input->catalog->metrics.items[search->metric].declared;
    const struct call_node *nodes = input->trace->tree.nodes.items;
    uint32_t first = callpaths->items[0];
    struct proposal proposal = {{FINDING_PATTERN, declared->remedy ?: "device", search->metric, first, time,
                                 .advice = declared->advice, .worst.location = NONE},
                                true,
                                "Avoiding it",
                                .most_gain = overlap_limit(search, first)};
    struct finding *finding = &proposal.finding;
    array_each (callpath, callpaths) {
        changes_add(&finding->changes, overlap_limit(search, *callpath) ? change_for_no_waiting(*callpath)
                                                                        : change_for_scaling(*callpath, 0));
        /* A copy that is not made needs no calls either. */
        for (uint32_t call = nodes[*callpath].parent;
             nodes[*callpath].kind == METRIC_DEVICE_COPIES && nodes[call].kind == METRIC_DEVICE_RUNTIME;
             call = nodes[call].parent)
            changes_add(&finding->changes, change_for_scaling(call, 0));
        *array_push(&finding->callpaths) = *callpath;
    }
    if (kind_at(search, first) == METRIC_DEVICE_RUNTIME)
        proposal.explains = delay_costs_sum(input, callpaths->items, callpaths->count);
    cell_array row =
        cube_rows_sum(input->cube, search->metric, callpaths->items, callpaths->count, input->trace->locations.count);
    finding_set_ranks(finding, input->trace, &row);
    array_free(&row);
    g_autofree char *duration = text_duration(time), *spot = name_of_spot(input->trace, first);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    finding->share = MIN((double)time / (double)search->sharers / (double)MAX(search->diagnosis->phase.duration, 1), 1);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %.1f%% of the run (%s) on %s, %s %s.", declared->name, 100 * finding->share, duration,
                    ranks, callpaths->count > 1 ? "in several places; most in" : "in", spot);
    if (kind_at(search, first) == METRIC_DEVICE_COPIES)
        append_copies(text, search, callpaths);
    finding->text = g_string_free(text, FALSE);
    proposal_add(proposals, proposal, input);
}

/* Each piece of code that leaves a device idle needs a fix of its own. Copies and launches are one habit. */
static void metric_examine(proposal_array *proposals, const struct search *search)
{
    const struct working_phase *phase = &search->diagnosis->phase;
    callpath_array rest = {0};
    int64_t in_rest = 0, reported = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < search->input->cube->callpath_count; callpath++) {
        int64_t time = time_at(search, callpath);
        /* A device that idles during launches does so because its kernels are short. */
        array_each (earlier, proposals)
            if (search->is_idling && time && finding_covers(&earlier->finding, callpath) &&
                !catalog_has_trait(search->input->catalog, earlier->finding.metric, PATAN_LEAVES_DEVICE_IDLE) &&
                cube_sum(search->input->cube, earlier->finding.metric, callpath) > time / 2)
                time = 0;
        if (search->is_idling && gain_matters(phase, time / search->sharers)) {
            device_propose(proposals, search, &(callpath_array){&callpath, 1, 1}, time);
            reported = sum_saturated(reported, time);
        } else if (time) {
            *array_push(&rest) = callpath;
            in_rest = sum_saturated(in_rest, time);
        }
    }
    array_sort(&rest, time_at(search, *a) > time_at(search, *b));
    if (in_rest > reported && gain_matters(phase, in_rest / search->sharers))
        device_propose(proposals, search, &rest, in_rest);
    array_free(&rest);
}

proposal_array devices_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct catalog *catalog = input->catalog;
    proposal_array proposals = {0};
    for (uint32_t metric = 0; diagnosis->devices.devices.count && metric < catalog->metrics.count; metric++) {
        const struct metric *own = &catalog->metrics.items[metric];
        if (own->declared.advice && own->declared.unit == PATAN_SECONDS && metric_is_of_devices(catalog, metric))
            metric_examine(&proposals,
                           &(struct search){diagnosis, input, metric,
                                            catalog_has_trait(catalog, metric, PATAN_LEAVES_DEVICE_IDLE),
                                            count_sharers(&diagnosis->devices,
                                                          catalog_is_within(catalog, metric, METRIC_DEVICE_TIME))});
    }
    return proposals;
}
