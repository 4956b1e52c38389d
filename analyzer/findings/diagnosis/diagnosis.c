#include "analyzer/findings/diagnosis/diagnosis.h"

#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/diagnosis/waits.h"
#include "analyzer/findings/overhead.h"
#include "analyzer/replay/sum_table.h"

uint32_t finding_set_ranks(struct finding *finding, const struct trace *trace, const cell_array *row)
{
    enum { NOTABLE_PART = 4 };
    g_autofree int64_t *by_rank = g_new0(int64_t, trace->processes.count);
    uint32_t worst = 0;
    array_each (cell, row) {
        uint32_t rank = trace->locations.items[cell->location].info.rank;
        by_rank[rank] = sum_saturated(by_rank[rank], cell->value);
        worst = by_rank[rank] > by_rank[worst] ? rank : worst;
    }
    for (uint32_t rank = 0; rank < trace->processes.count; rank++)
        if (by_rank[rank] && by_rank[rank] >= by_rank[worst] / NOTABLE_PART)
            *array_push(&finding->ranks) = rank;
    return worst;
}

bool finding_covers(const struct finding *finding, uint32_t callpath)
{
    array_each (part, &finding->callpaths)
        if (*part == callpath)
            return true;
    return finding->callpath == callpath;
}

static void ratios_find(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct catalog *catalog = input->catalog;
    const int64_t *totals = input->cube->compute_totals;
    array_each (ratio, &catalog->ratios) {
        uint32_t above = catalog_find(catalog, ratio->numerator), below = catalog_find(catalog, ratio->denominator);
        bool is_wanted = above != NONE && below != NONE && totals[below];
        array_each (known, &diagnosis->ratios)
            is_wanted &= strcmp(known->definition->id, ratio->id) != 0;
        if (!is_wanted)
            continue;
        double value = (double)totals[above] / (double)totals[below];
        value *= metric_is_time(&catalog->metrics.items[below]) ? PATAN_SECOND : 1;
        value /= metric_is_time(&catalog->metrics.items[above]) ? PATAN_SECOND : 1;
        *array_push(&diagnosis->ratios) = (struct ratio){ratio, value};
    }
}

static bool gains_more(const struct finding *a, const struct finding *b)
{
    if (a->gain == b->gain && (a->kind == FINDING_PLACEMENT) != (b->kind == FINDING_PLACEMENT))
        return a->kind == FINDING_PLACEMENT;
    return a->gain != b->gain
               ? a->gain > b->gain
               : id_pair(a->kind > FINDING_SERIAL, a->callpath) < id_pair(b->kind > FINDING_SERIAL, b->callpath);
}

/* A function that a finding names is listed among the hottest by itself, even if it was inlined. */
static hotspot_array hotspots_beside(const proposal_array *causes, const struct working_phase *phase,
                                     const struct findings_input *input)
{
    g_autofree bool *is_named = g_new0(bool, input->trace->tree.nodes.count);
    array_each (cause, causes)
        is_named[callpath_function(input->trace, cause->finding.callpath)] = true;
    return hotspots_find(input, phase, is_named);
}

/* Another replay costs far more than another lane, so the first also tries what the later rounds usually ask. */
static void later_rounds_anticipate(const struct diagnosis *diagnosis, const struct findings_input *input,
                                    const proposal_array *causes)
{
    patterns_ask(diagnosis, input);
    g_auto(GStrv) changes = NULL;
    changes_add(&changes, g_strdup(IDEAL_NETWORK));
    array_each (cause, causes) {
        changes_append(&changes, cause->finding.changes);
        if (cause == causes->items || cause == array_last(causes))
            trial_ask(input, changes);
    }
}

/* A replay tries many changes at once, so each round asks for all that it needs before it looks at any answer. */
static void findings_find(struct diagnosis *diagnosis, const struct findings_input *input, proposal_array causes,
                          uint32_t ideal)
{
    proposal_array families[] = {causes, blocking_sends_propose(diagnosis, input), barriers_propose(diagnosis, input)};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        proposals_ask_together(&families[i], input);
    proposal_array files = slow_files_propose(diagnosis, input), devices = devices_propose(diagnosis, input);
    speed_ups_ask(diagnosis, input);
    later_rounds_anticipate(diagnosis, input, &families[0]);
    placement_examine(diagnosis, input);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        proposals_join_hidden(&families[i], &diagnosis->phase, input);
        proposals_settle(&families[i], diagnosis, input);
    }
    proposals_settle(&files, diagnosis, input);
    proposals_settle(&devices, diagnosis, input);
    proposal_array gpu_delays = gpu_delays_propose(diagnosis, input);
    proposals_settle(&gpu_delays, diagnosis, input);
    speed_ups_answer(diagnosis, input);
    proposal_array proposals = network_propose(diagnosis, input, trial_gain(input, ideal));
    proposals_settle(&proposals, diagnosis, input);

    proposals = remaining_waits_propose(diagnosis, input, trial_gain(input, ideal));
    slow_calls_propose(&proposals, diagnosis, input);
    grains_propose(&proposals, diagnosis, input);
    proposals_settle(&proposals, diagnosis, input);

    patterns_propose(&proposals, diagnosis, input);
    proposals_settle(&proposals, diagnosis, input);

    /* Twice the speed is arbitrary, and its gain would outrank those of real troubles. */
    if (!diagnosis->findings.count && !diagnosis->unrecorded_gpu.is_notable)
        proposals = speed_up_propose(diagnosis, input);
    proposals_settle(&proposals, diagnosis, input);
}

/* A thread that waits for a busy device is neither useful nor wasted. */
static void efficiencies_withdraw(struct diagnosis *diagnosis)
{
    diagnosis->efficiency = (struct efficiency){0};
    array_each (region, &diagnosis->annotated_regions)
        region->efficiency = (struct efficiency){0};
}

static void findings_doubt_computation(struct diagnosis *diagnosis, const struct findings_input *input)
{
    array_each (finding, &diagnosis->findings) {
        if (input->trace->tree.nodes.items[finding->callpath].kind != METRIC_COMP)
            continue;
        g_autofree char *text = finding->text;
        finding->text = g_strconcat(text, " That holds only if this time is not waiting for the GPU.", NULL);
        finding->remedy = "device";
        finding->advice = "Record with samples before you change anything.";
    }
}

void diagnosis_make(struct diagnosis *diagnosis, const struct findings_input *input, patan_time shortest_run)
{
    *diagnosis = (struct diagnosis){.shortest_run = shortest_run, .parallel_regions = parallel_regions_measure(input)};
    working_phase_find(&diagnosis->phase, input);
    diagnosis->is_too_short = diagnosis->phase.duration < shortest_run;
    diagnosis->outlasting_wait = waits_outlasting_stretches(input, &diagnosis->phase);
    diagnosis->breakdown = breakdown_make(input->catalog, diagnosis->phase.totals, input->estimates->uncertainties,
                                          diagnosis->phase.without_core);
    diagnosis->efficiency = efficiency_measure(input, &diagnosis->phase);
    diagnosis->annotated_regions = annotated_regions_measure(input);
    device_uses_measure(&diagnosis->devices, input, &diagnosis->phase);
    diagnosis->unrecorded_gpu = unrecorded_gpu_measure(input, &diagnosis->phase);
    if (diagnosis->unrecorded_gpu.is_notable)
        efficiencies_withdraw(diagnosis);
    ratios_find(diagnosis, input);
    diagnosis->explained = g_new0(int64_t, input->catalog->delays.count);
    array_each (delay, &input->catalog->delays)
        diagnosis->explained[delay - input->catalog->delays.items] = overhead_sum(input, delay->aggregate);

    uint32_t ideal = trial_ask_for(input, IDEAL_NETWORK);
    proposal_array causes = diagnosis->is_too_short ? (proposal_array){0} : causes_propose(diagnosis, input);
    diagnosis->hotspots = hotspots_beside(&causes, &diagnosis->phase, input);
    if (!diagnosis->is_too_short)
        findings_find(diagnosis, input, causes, ideal);
    if (diagnosis->unrecorded_gpu.is_untimed)
        findings_doubt_computation(diagnosis, input);
    efficiency_split(&diagnosis->efficiency, diagnosis->phase.duration, trial_gain(input, ideal));
    trends_find(diagnosis, input);
    array_sort(&diagnosis->findings, gains_more(a, b));
    plan_make(diagnosis, input);
    memory_findings_add(diagnosis, input);
}

void finding_free(struct finding *finding)
{
    array_free(&finding->ranks);
    array_free(&finding->callpaths);
    g_strfreev(finding->changes);
    g_free(finding->text);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    array_each (finding, &diagnosis->findings)
        finding_free(finding);
    array_free(&diagnosis->plan);
    array_free(&diagnosis->findings);
    array_free(&diagnosis->breakdown);
    array_free(&diagnosis->annotated_regions);
    hotspots_free(&diagnosis->hotspots);
    device_uses_free(&diagnosis->devices);
    array_free(&diagnosis->ratios);
    array_free(&diagnosis->parallel_regions);
    g_free(diagnosis->explained);
    working_phase_free(&diagnosis->phase);
}
