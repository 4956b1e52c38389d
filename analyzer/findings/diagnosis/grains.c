/* Parallel regions and tasks that cost more to manage than to run. */
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

/* Starting the threads makes any region that runs only a few times look too fine. */
enum { FEWEST_REPEATS = 10 };

/* With tasks, a barrier is also where threads wait for work, so its time then says nothing about the region's grain. */
static void grain_propose(proposal_array *proposals, const struct parallel_region *region,
                          const struct working_phase *phase, const struct findings_input *input)
{
    patan_time overhead = region->tasks ? region->task_overhead : region->team_overhead;
    patan_time work = region->tasks ? region->task_work : region->work;
    int64_t count = region->tasks ?: region->runs;
    cell_array row = cube_row(input->cube, METRIC_EXECUTION, region->callpath);
    if (overhead <= work || count < FEWEST_REPEATS || !row.count)
        return;
    /* No runtime needs this long by itself: the threads must have been asleep, or without a core. */
    bool is_slow = !region->tasks &&
                   overhead / MAX(cube_sum(input->cube, METRIC_VISITS, region->callpath), 1) > 50 * PATAN_MICROSECOND;
    struct finding finding = {FINDING_GRAIN, is_slow ? "placement" : "coarsen", METRIC_OMP_MANAGEMENT, region->callpath,
                              overhead,      overhead / (int64_t)row.count,     .worst.location = NONE};
    finding_set_ranks(&finding, input->trace, &row);
    g_autofree char *name = name_with_source(input->trace, region->callpath);
    g_autofree char *repeats = text_count(count, region->tasks ? "task" : "run");
    g_autofree char *each_work = text_duration(work / count);
    g_autofree char *each_overhead = text_duration(overhead / count);
    finding.text = g_strdup_printf("%s: the %s of %s compute for %s each, and take %s to manage (%.1f%% of the run).",
                                   is_slow ? "Threads are slow to respond" : "Too fine a grain", repeats, name,
                                   each_work, each_overhead, 100 * working_phase_share(phase, overhead));
    finding.advice =
        is_slow ? "Give each thread a core of its own and pin it there (OMP_PROC_BIND, the launcher's binding), "
                  "and check OMP_WAIT_POLICY."
        : region->tasks
            ? "Make the tasks larger: stop creating them below some size, or use taskloop with a grainsize."
            : "Move the parallel region to an outer loop, merge it with its neighbours, or add an if clause.";
    proposal_add(proposals, (struct proposal){finding, true, .action = "Avoiding that"}, input);
}

void grains_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input)
{
    array_each (region, &diagnosis->parallel_regions)
        grain_propose(proposals, region, &diagnosis->phase, input);
}
