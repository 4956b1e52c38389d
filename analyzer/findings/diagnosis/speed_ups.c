/* Which hot function matters: time that is not on the critical path, or that others match, gains nothing. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"

enum { MOST_TRIED = 5 };

static uint32_t speed_up_ask(const struct hotspot *hotspot, const struct findings_input *input)
{
    g_auto(GStrv) changes = g_new0(char *, hotspot->callpaths.count + 1);
    for (size_t i = 0; i < hotspot->callpaths.count; i++)
        changes[i] = change_for_scaling(hotspot->callpaths.items[i], 0.5);
    return trial_ask(input, changes);
}

/* The hottest functions, and then the costliest kernels; NULL ends the list. */
static void list_tried(struct hotspot **tried, const struct diagnosis *diagnosis)
{
    const struct working_phase *phase = &diagnosis->phase;
    const hotspot_array *functions = &diagnosis->hotspots, *kernels = &diagnosis->devices.kernels;
    *tried = NULL;
    if (diagnosis->outlasting_wait != NONE)
        return;
    for (size_t i = 0; i < MIN(functions->count, MOST_TRIED); i++)
        if (working_phase_share(phase, functions->items[i].time) >= SMALLEST_HOTSPOT_SHARE)
            *tried++ = &functions->items[i];
    for (size_t i = 0; i < MIN(kernels->count, MOST_TRIED); i++)
        if (device_uses_share(&diagnosis->devices, phase, kernels->items[i].time) >= SMALLEST_HOTSPOT_SHARE)
            *tried++ = &kernels->items[i];
    *tried = NULL;
}

void speed_ups_ask(struct diagnosis *diagnosis, const struct findings_input *input)
{
    struct hotspot *tried[2 * MOST_TRIED + 1];
    list_tried(tried, diagnosis);
    for (struct hotspot **hotspot = tried; *hotspot; hotspot++)
        speed_up_ask(*hotspot, input);
}

void speed_ups_answer(struct diagnosis *diagnosis, const struct findings_input *input)
{
    struct hotspot *tried[2 * MOST_TRIED + 1];
    list_tried(tried, diagnosis);
    for (struct hotspot **hotspot = tried; *hotspot; hotspot++) {
        (*hotspot)->has_gain = true;
        (*hotspot)->gain = CLAMP(trial_gain(input, speed_up_ask(*hotspot, input)), 0, diagnosis->phase.duration);
    }
}

static void kernel_describe(struct finding *finding, const struct hotspot *kernel, const struct diagnosis *diagnosis,
                            const char *name)
{
    finding->share = kernel_share(kernel, &diagnosis->phase);
    finding->text = g_strdup_printf("`%s` takes %.1f%% of all kernels' time, and is the one whose speed matters most.",
                                    name, 100 * finding->share);
    finding->advice = "Tune this kernel with the vendor's kernel profiler, such as Nsight Compute or rocprof.";
}

proposal_array speed_up_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    struct hotspot *tried[2 * MOST_TRIED + 1], *best = NULL;
    list_tried(tried, diagnosis);
    for (struct hotspot **hotspot = tried; *hotspot; hotspot++)
        if ((*hotspot)->gain > (best ? best->gain : 0))
            best = *hotspot;
    GStrv changes =
        best ? changes_for_work("faster=2:", best->callpaths.items, best->callpaths.count, &diagnosis->phase, input)
             : NULL;
    if (!changes)
        return proposals;
    uint32_t metric = input->trace->tree.nodes.items[best->callpath].kind == METRIC_DEVICE_KERNELS
                          ? METRIC_DEVICE_KERNELS
                          : METRIC_COMP;
    struct finding finding = {FINDING_HOTSPOT,       "speed_up", metric, best->callpath, best->time, .changes = changes,
                              .worst.location = NONE};
    array_each (callpath, &best->callpaths)
        *array_push(&finding.callpaths) = *callpath;
    cell_array row =
        cube_rows_sum(input->cube, metric, best->callpaths.items, best->callpaths.count, input->trace->locations.count);
    finding_set_ranks(&finding, input->trace, &row);
    array_free(&row);
    const struct region *region = callpath_region(input->trace, best->callpath);
    g_autofree char *name = name_of_region(region), *caller = name_of_caller(input->trace, best->callpath);
    g_autofree char *called =
        region->is_system && strcmp(name, caller) != 0 ? g_strdup_printf(", called from `%s`,", caller) : g_strdup("");
    if (metric == METRIC_DEVICE_KERNELS) {
        kernel_describe(&finding, best, diagnosis, name);
    } else {
        finding.text = g_strdup_printf("`%s`%s takes %.1f%% of the run, and is the function whose speed matters most.",
                                       name, called, 100 * working_phase_share(&diagnosis->phase, best->time));
        finding.advice =
            region->is_system
                ? "Call it less often, or use a faster library for it."
                : "Tune this code: look at its loops in the report, and at tracerec --counters and --data.";
    }
    proposal_add(&proposals, (struct proposal){finding, .action = "Making it twice as fast"}, input);
    return proposals;
}
