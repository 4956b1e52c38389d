#include "analyzer/findings/diagnosis.h"

#include <string.h>

#include "analyzer/findings/names.h"
#include "analyzer/findings/overhead.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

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

/* With tasks, a barrier is also where threads wait for work, so its time then says nothing about the region's grain. */
static void grain_find(struct diagnosis *diagnosis, const struct findings_input *input,
                       const struct parallel_region *region)
{
    patan_time overhead = region->tasks ? region->task_overhead : region->team_overhead;
    patan_time work = region->tasks ? region->task_work : region->work;
    int64_t count = region->tasks ?: region->runs;
    struct finding finding = {.kind = FINDING_GRAIN,
                              .metric = METRIC_OMP_MANAGEMENT,
                              .callpath = region->callpath,
                              .time = overhead,
                              .gain = overhead / diagnosis->phase.threads,
                              .worst.location = NONE};
    /* Starting the threads makes any region that runs only a few times look too fine. */
    enum { FEWEST_REPEATS = 10 };
    if (overhead <= work || count < FEWEST_REPEATS || !gain_matters(&diagnosis->phase, finding.gain))
        return;
    cell_array row = cube_row(input->cube, METRIC_EXECUTION, region->callpath);
    finding_set_ranks(&finding, input->trace, &row);
    g_autofree char *name = name_with_source(input->trace, region->callpath);
    g_autofree char *repeats = text_count(count, region->tasks ? "task" : "run");
    g_autofree char *each_work = text_duration(work / count);
    g_autofree char *each_overhead = text_duration(overhead / count);
    /* No runtime needs this long by itself: the threads must have been asleep, or without a core. */
    bool is_slow = !region->tasks &&
                   overhead / MAX(cube_sum(input->cube, METRIC_VISITS, region->callpath), 1) > 50 * PATAN_MICROSECOND;
    finding.text = g_strdup_printf("%s: the %s of %s compute for %s each, and take %s to manage (%.1f%% of the run).",
                                   is_slow ? "Threads are slow to respond" : "Too fine a grain", repeats, name,
                                   each_work, each_overhead, 100 * working_phase_share(&diagnosis->phase, overhead));
    finding.advice =
        is_slow ? "Give each thread a core of its own and pin it there (OMP_PROC_BIND, the launcher's binding), "
                  "and check OMP_WAIT_POLICY."
        : region->tasks
            ? "Make the tasks larger: stop creating them below some size, or use taskloop with a grainsize."
            : "Move the parallel region to an outer loop, merge it with its neighbours, or add an if clause.";
    *array_push(&diagnosis->findings) = finding;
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
    return a->gain != b->gain
               ? a->gain > b->gain
               : id_pair(a->kind > FINDING_SERIAL, a->callpath) < id_pair(b->kind > FINDING_SERIAL, b->callpath);
}

void diagnosis_make(struct diagnosis *diagnosis, const struct findings_input *input)
{
    *diagnosis = (struct diagnosis){.parallel_regions = parallel_regions_measure(input)};
    working_phase_find(&diagnosis->phase, input);
    diagnosis->breakdown = breakdown_make(input->catalog, diagnosis->phase.totals);
    diagnosis->efficiency = efficiency_measure(input, &diagnosis->phase);
    diagnosis->annotated_regions = annotated_regions_measure(input);
    diagnosis->hotspots = hotspots_find(input, &diagnosis->phase);
    ratios_find(diagnosis, input);

    diagnosis->explained = g_new0(int64_t, input->catalog->delays.count);
    array_each (delay, &input->catalog->delays)
        diagnosis->explained[delay - input->catalog->delays.items] = overhead_sum(input, delay->aggregate);
    causes_find(diagnosis, input);
    pattern_findings_find(diagnosis, input);
    transfers_find(diagnosis, input);
    array_each (region, &diagnosis->parallel_regions)
        grain_find(diagnosis, input, region);
    trends_find(diagnosis, input);
    array_sort(&diagnosis->findings, gains_more(a, b));
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    array_each (finding, &diagnosis->findings) {
        array_free(&finding->ranks);
        array_free(&finding->callpaths);
        g_free(finding->text);
    }
    array_free(&diagnosis->findings);
    array_free(&diagnosis->breakdown);
    array_free(&diagnosis->annotated_regions);
    array_free(&diagnosis->hotspots);
    array_free(&diagnosis->ratios);
    array_free(&diagnosis->parallel_regions);
    g_free(diagnosis->explained);
    working_phase_free(&diagnosis->phase);
}
