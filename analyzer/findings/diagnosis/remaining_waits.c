/*
 * Waiting that no single cause accounts for. If it goes away once all work is even, the imbalance is spread over many
 * places. If it stays even then, and on an ideal network, the ranks take turns.
 */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/diagnosis/waits.h"
#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

/* These are bounds that no fix reaches, so the bar is higher than for other findings. */
enum { SMALLEST_PERCENT = 5 };
#define BALANCE_ALL "balance=" ALL_CALLPATHS

/* A finding at a wait, which accounts for as much of the waiting within `root` as its gain stands for. */
static struct proposal proposal_at(struct instance wait, uint32_t root, patan_time gain,
                                   const struct working_phase *phase, const struct findings_input *input)
{
    cell_array row = cube_row(input->cube, wait.metric, wait.callpath);
    struct proposal proposal = {
        {FINDING_STRUCTURE, NULL, wait.metric, wait.callpath, cells_sum(&row), gain, .worst = wait},
        .is_bound = true,
        .explains = waiting_by_delay(input, phase, root)};
    finding_set_ranks(&proposal.finding, input->trace, &row);
    double waiting = 0;
    for (size_t delay = 0; delay < input->catalog->delays.count; delay++)
        waiting += (double)proposal.explains[delay];
    double part = (double)gain * phase->threads / waiting;
    for (size_t delay = 0; part < 1 && delay < input->catalog->delays.count; delay++)
        proposal.explains[delay] = (int64_t)((double)proposal.explains[delay] * MAX(part, 0));
    return proposal;
}

static char *describe_wait(const struct finding *finding, const struct working_phase *phase,
                           const struct findings_input *input)
{
    g_autofree char *call = name_with_source(input->trace, finding->callpath),
                    *caller = name_of_caller(input->trace, finding->callpath);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    return g_strdup_printf("That shows as waiting in %s in `%s`, on %s (%.1f%% of the run).", call, caller, ranks,
                           100 * working_phase_share(phase, finding->time));
}

/* A parallel region's call path also has the time that starting and ending its team takes. */
static patan_time critical_work(const struct working_phase *phase, const struct findings_input *input,
                                uint32_t callpath)
{
    return MIN(phase->computation[callpath], cube_sum(input->cube, METRIC_CRITICAL_PATH, callpath));
}

static char *name_of_critical_work(const struct working_phase *phase, const struct findings_input *input)
{
    uint32_t longest = OUTSIDE + 1;
    int64_t longest_time = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time = critical_work(phase, input, callpath);
        longest = time > longest_time ? callpath : longest;
        longest_time = MAX(longest_time, time);
    }
    return input->trace->tree.nodes.items[longest].kind == METRIC_DEVICE_KERNELS
               ? name_of_region(callpath_region(input->trace, longest))
               : name_of_caller(input->trace, longest);
}

static patan_time critical_computation(const struct working_phase *phase, const struct findings_input *input)
{
    patan_time sum = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        sum = sum_saturated(sum, critical_work(phase, input, callpath));
    return sum;
}

static void turns_propose(proposal_array *proposals, patan_time gain, const struct diagnosis *diagnosis,
                          const struct findings_input *input)
{
    const struct working_phase *phase = &diagnosis->phase;
    /* Those who have had their turn wait as long in the next collective operation, which is not what chains them. */
    struct instance longest = main_wait(input, phase, METRIC_MPI_POINT2POINT, NONE);
    if (longest.location == NONE ||
        cube_sum(input->cube, longest.metric, longest.callpath) / phase->threads < gain / 10) {
        /* A balance does not even out streams step by step, so what it leaves there may be imbalance still. */
        if (phase->totals[METRIC_DELAY_DEVICE] > phase->totals[METRIC_COMP])
            return;
        longest = main_wait(input, phase, METRIC_MPI, NONE);
    }
    if (longest.location == NONE)
        return;
    struct proposal proposal = proposal_at(longest, METRIC_MPI, gain, phase, input);
    size_t ranks = input->trace->processes.count;
    double working = diagnosis->efficiency.mpi.parallel * (double)ranks;
    g_autofree char *count = text_number(ranks), *work = name_of_critical_work(phase, input);
    g_autofree char *wait = describe_wait(&proposal.finding, phase, input);
    proposal.finding.text = g_strdup_printf(
        "The ranks take turns, as in %s: on average only %.1f of the %s work at a time, because each must wait until "
        "another is done, mostly with `%s`. %s",
        working < 1.25 ? "a relay" : "a pipeline or a wavefront", working, count, work, wait);
    proposal.finding.remedy = "overlap";
    proposal.finding.advice =
        "Cut the work into blocks and pass each on as soon as it is done, or run several independent "
        "sweeps at once.";
    proposal.action = "Letting them work at the same time";
    proposal_add(proposals, proposal, input);
}

static void scattered_imbalance_propose(proposal_array *proposals, patan_time gain, const struct working_phase *phase,
                                        const struct findings_input *input)
{
    struct instance longest = main_wait(input, phase, NONE, NONE);
    if (longest.location == NONE || !catalog_has_trait(input->catalog, longest.metric, PATAN_REPORTED_BY_CAUSE))
        return;
    struct proposal proposal = proposal_at(longest, NONE, gain, phase, input);
    g_autofree char *wait = describe_wait(&proposal.finding, phase, input);
    proposal.finding.text =
        g_strdup_printf("The work is uneven in several places, and no one of them matters much. %s", wait);
    proposal.finding.remedy = "balance";
    proposal.finding.advice = "Look for a common reason, such as uneven domains or a slower node: the report's "
                              "Computation metric shows who has more to do.";
    proposal.action = "Evening out all of it";
    changes_add(&proposal.finding.changes, g_strdup(BALANCE_ALL));
    proposal_add(proposals, proposal, input);
}

proposal_array remaining_waits_propose(const struct diagnosis *diagnosis, const struct findings_input *input,
                                       patan_time ideal_gain)
{
    const struct working_phase *phase = &diagnosis->phase;
    proposal_array proposals = {0};
    patan_time by_causes = 0;
    array_each (finding, &diagnosis->findings)
        by_causes += finding->kind == FINDING_CAUSE || finding->metric == METRIC_DELAY_PTHREAD ? finding->gain : 0;
    /* Each of the two must be a good part of the loss, so the replays are spared where the causes account for most. */
    patan_time loss = (patan_time)((1 - diagnosis->efficiency.all.parallel) * (double)phase->duration) - ideal_gain;
    if (!diagnosis->efficiency.is_known || !time_reaches(phase, loss - by_causes, SMALLEST_PERCENT) ||
        loss - by_causes < loss / 3)
        return proposals;
    /* Ranks that share a core take turns too, which is not meant here. NULL ends the list of changes. */
    const char *cores = diagnosis->cores_gain ? ENOUGH_CORES : NULL;
    uint32_t even = trial_ask_for(input, BALANCE_ALL),
             even_and_ideal = trial_ask_for(input, BALANCE_ALL, IDEAL_NETWORK, cores);
    uint32_t even_and_independent = trial_ask_for(input, BALANCE_ALL, INDEPENDENT_RANKS, cores);
    uint32_t ideal = trial_ask_for(input, IDEAL_NETWORK, cores);
    uint32_t independent = trial_ask_for(input, INDEPENDENT_RANKS);
    patan_time turns = trial_gain(input, even_and_independent) - trial_gain(input, even_and_ideal);
    /* Ranks that take turns only because their sends block have a finding that says so. */
    array_each (finding, &diagnosis->findings)
        turns -= region_is_blocking_send(callpath_region(input->trace, finding->callpath)) ? finding->gain : 0;
    /* A balance leaves the stalls of threads and of files as uneven as they are, which is no taking of turns. */
    patan_time work = critical_computation(phase, input);
    turns = work < turns / 3 ? 0 : MIN(turns, work);
    if (time_reaches(phase, turns, SMALLEST_PERCENT) &&
        turns >= (trial_gain(input, even_and_independent) - trial_gain(input, ideal)) / 3)
        turns_propose(&proposals, trial_gain(input, independent), diagnosis, input);
    if (time_reaches(phase, trial_gain(input, even) - by_causes, SMALLEST_PERCENT) &&
        trial_gain(input, even) >= 2 * by_causes)
        scattered_imbalance_propose(&proposals, trial_gain(input, even), phase, input);
    return proposals;
}
