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

static size_t count_tried(const struct diagnosis *diagnosis)
{
    size_t count = 0;
    while (count < MIN(diagnosis->hotspots.count, MOST_TRIED) &&
           working_phase_share(&diagnosis->phase, diagnosis->hotspots.items[count].time) >= SMALLEST_HOTSPOT_SHARE)
        count++;
    return count;
}

void speed_ups_ask(struct diagnosis *diagnosis, const struct findings_input *input)
{
    for (size_t i = 0; i < count_tried(diagnosis); i++)
        speed_up_ask(&diagnosis->hotspots.items[i], input);
}

void speed_ups_answer(struct diagnosis *diagnosis, const struct findings_input *input)
{
    for (size_t i = 0; i < count_tried(diagnosis); i++) {
        struct hotspot *hotspot = &diagnosis->hotspots.items[i];
        hotspot->has_gain = true;
        hotspot->gain = CLAMP(trial_gain(input, speed_up_ask(hotspot, input)), 0, diagnosis->phase.duration);
    }
}

proposal_array speed_up_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    const struct hotspot *best = NULL;
    array_each (hotspot, &diagnosis->hotspots)
        if (hotspot->gain > (best ? best->gain : 0) &&
            callpath_region(input->trace, hotspot->callpath)->paradigm != PATAN_DEVICE)
            best = hotspot;
    GStrv changes =
        best ? changes_for_work("faster=2:", best->callpaths.items, best->callpaths.count, &diagnosis->phase, input)
             : NULL;
    if (!changes)
        return proposals;
    struct finding finding = {FINDING_HOTSPOT, "speed_up",         METRIC_COMP,           best->callpath,
                              best->time,      .changes = changes, .worst.location = NONE};
    array_each (callpath, &best->callpaths)
        *array_push(&finding.callpaths) = *callpath;
    cell_array row = cube_rows_sum(input->cube, METRIC_COMP, best->callpaths.items, best->callpaths.count,
                                   input->trace->locations.count);
    finding_set_ranks(&finding, input->trace, &row);
    array_free(&row);
    const struct region *region = callpath_region(input->trace, best->callpath);
    g_autofree char *name = name_of_region(region), *caller = name_of_caller(input->trace, best->callpath);
    g_autofree char *called =
        region->is_system && strcmp(name, caller) != 0 ? g_strdup_printf(", called from `%s`,", caller) : g_strdup("");
    finding.text = g_strdup_printf("`%s`%s takes %.1f%% of the run, and is the function whose speed matters most.",
                                   name, called, 100 * working_phase_share(&diagnosis->phase, best->time));
    finding.advice = region->is_system
                         ? "Call it less often, or use a faster library for it."
                         : "Tune this code: look at its loops in the report, and at tracerec --counters and --data.";
    proposal_add(&proposals, (struct proposal){finding, .action = "Making it twice as fast"}, input);
    return proposals;
}
