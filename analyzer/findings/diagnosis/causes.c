/* A cause is computation that makes others wait or idle. */
#include <math.h>

#include "analyzer/findings/diagnosis/candidates.h"
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/diagnosis/waits.h"
#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

enum { MOST_WAITS_NAMED = 2, MOST_PROPOSALS = 12 };

static uint32_t idle_delay(const struct catalog *catalog)
{
    return catalog->metrics.items[METRIC_OMP_IDLE_THREADS].delay;
}

static bool delay_is_of_pthreads(const struct catalog *catalog, uint32_t delay)
{
    return catalog_is_within(catalog, catalog->delays.items[delay].aggregate, METRIC_DELAY_PTHREAD);
}

/* Idle threads and waiting for a device are no sign of an imbalance. */
static bool delay_is_among_peers(const struct catalog *catalog, uint32_t delay)
{
    return delay != idle_delay(catalog) &&
           !catalog_is_within(catalog, catalog->delays.items[delay].aggregate, METRIC_DELAY_DEVICE);
}

static int64_t candidate_cost(const struct candidate *candidate, uint32_t delay)
{
    return candidate_sum(candidate, candidate->input->catalog->delays.items[delay].aggregate);
}

/* The costliest wait that the call path caused directly: of one kind, or of any among peers for NONE. */
static struct instance worst_instance(const struct candidate *candidate, uint32_t delay)
{
    struct delay_source worst = {.worst.location = NONE};
    for (size_t i = 0; i < candidate->input->blame->location_count; i++)
        array_each (delay_source, &candidate->input->blame->locations[i].delay_sources)
            if (delay_source->worst_cost > worst.worst_cost && candidate_holds(candidate, delay_source->callpath) &&
                (delay == NONE ? delay_is_among_peers(candidate->input->catalog, delay_source->delay)
                               : delay_source->delay == delay))
                worst = *delay_source;
    return worst.worst;
}

/* The costliest kinds of waiting, as long as they are a tenth of it. */
static void append_waits(GString *text, const struct candidate *candidate)
{
    const struct findings_input *input = candidate->input;
    uint32_t named[MOST_WAITS_NAMED] = {NONE, NONE};
    for (size_t n = 0; n < MOST_WAITS_NAMED; n++) {
        int64_t largest = candidate->waiting / 10;
        for (uint32_t delay = 0; delay < input->catalog->delays.count; delay++) {
            if (delay_is_among_peers(input->catalog, delay) && (n == 0 || delay != named[0]) &&
                candidate_cost(candidate, delay) > largest) {
                largest = candidate_cost(candidate, delay);
                named[n] = delay;
            }
        }
        if (named[n] == NONE)
            return;
        struct instance wait = worst_instance(candidate, named[n]);
        /* Costs may reach a cause only through other waits. */
        if (wait.location == NONE ||
            4 * candidate_sum(candidate, input->catalog->delays.items[named[n]].short_term) < largest)
            wait = main_wait(input, candidate->phase, NONE, named[n]);
        if (wait.location == NONE)
            return;
        g_autofree char *caller = name_of_caller(input->trace, wait.callpath);
        g_string_append_printf(text, "%s %s in `%s`", n ? " and" : ", seen as",
                               input->catalog->metrics.items[wait.metric].declared.name, caller);
    }
}

/*
 * Visits where the trace counts them. Otherwise how often the call path made the slowest location late, provided that
 * those occasions add up to about its whole excess; else 1.
 */
static int64_t count_steps(const struct candidate *candidate, patan_time excess)
{
    cell_array visits = cube_row(candidate->input->cube, METRIC_VISITS, candidate->callpath);
    const struct location *locations = candidate->input->trace->locations.items;
    int64_t count = 0;
    array_each (cell, &visits)
        if (cell->location == candidate->slowest ||
            (candidate->is_kernel &&
             locations[cell->location].info.device == locations[candidate->slowest].info.device))
            count = sum_saturated(count, cell->value);
    if (count)
        return count;
    size_t delays = candidate->input->catalog->delays.count;
    g_autofree struct delay_source *sums = g_new0(struct delay_source, delays);
    array_each (delay_source, &candidate->input->blame->locations[candidate->slowest].delay_sources) {
        if (candidate_holds(candidate, delay_source->callpath)) {
            sums[delay_source->delay].excess += delay_source->excess;
            sums[delay_source->delay].occasions = MAX(sums[delay_source->delay].occasions, delay_source->occasions);
        }
    }
    int64_t steps = 1;
    for (size_t delay = 0; delay < delays; delay++)
        if (ABS(sums[delay].excess - excess) <= excess / 10)
            steps = MAX(steps, llround(sums[delay].occasions));
    return steps;
}

static void finding_take_ranks(struct finding *finding, const struct candidate *candidate)
{
    array_each (location, &candidate->slow) {
        uint32_t rank = candidate->input->trace->locations.items[*location].info.rank;
        if (!finding->ranks.count || *array_last(&finding->ranks) != rank)
            *array_push(&finding->ranks) = rank;
    }
}

/* A master hands work out by messages, to more than one rank. */
static bool is_master(const struct candidate *candidate, const struct instance *wait)
{
    const struct findings_input *input = candidate->input;
    return wait->location != NONE &&
           catalog_has_trait(input->catalog, wait->metric, PATAN_AWAITS_SEND | PATAN_AWAITS_POST) &&
           cube_row(input->cube, wait->metric, wait->callpath).count > 1 &&
           candidate_sum(candidate,
                         input->catalog->delays.items[input->catalog->metrics.items[wait->metric].delay].short_term) >
               candidate->waiting / 2;
}

static void describe_single(struct proposal *proposal, GString *text, const struct candidate *candidate)
{
    struct finding *finding = &proposal->finding;
    bool has_workers = is_master(candidate, &finding->worst);
    g_autofree char *where = name_of_locations(candidate->input->trace, &candidate->slowest, 1, candidate->is_threaded);
    int64_t steps = has_workers ? 1 : count_steps(candidate, candidate->longest);
    g_autofree char *time = text_duration(candidate->longest / steps);
    g_string_printf(text, "%s: %s takes %s%s on %s alone.",
                    has_workers ? "A master that cannot keep up" : "A serial section", proposal->subject, time,
                    steps > 1 ? " per step" : "", where);
    finding_take_ranks(finding, candidate);
    finding->remedy = "distribute";
    finding->advice =
        has_workers ? "Let the workers prepare their own tasks, hand out larger ones, or use several masters."
        : candidate->is_threaded ? "Divide this work among the threads, or give the others something to do meanwhile."
                                 : "Divide this work among all ranks, or let the others go on meanwhile.";
    proposal->action = "Sharing it among all";
}

static void describe_steady(struct proposal *proposal, GString *text, const struct candidate *candidate)
{
    const struct trace *trace = candidate->input->trace;
    int64_t steps = count_steps(candidate, candidate->longest - candidate->mean_of_rest);
    g_autofree char *excess = text_duration((candidate->longest - candidate->mean_of_rest) / steps);
    g_autofree char *where =
        name_of_locations(trace, candidate->slow.items, candidate->slow.count, candidate->is_threaded);
    g_string_printf(text, "%s %s %s%s longer%s on %s than elsewhere.", proposal->subject,
                    callpath_region(trace, candidate->callpath)->role == ROLE_OFF_CPU ? "lasts" : "runs",
                    candidate->slow.count > 1 ? "up to " : "", excess,
                    steps == 1             ? " in all"
                    : candidate->is_kernel ? " per launch"
                                           : " per step",
                    where);
    finding_take_ranks(&proposal->finding, candidate);
    bool in_task = false;
    for (uint32_t above = candidate->callpath; above != OUTSIDE; above = trace->tree.nodes.items[above].parent)
        in_task |= callpath_region(trace, above)->role == ROLE_TASK;
    proposal->finding.advice =
        in_task ? "Split the longest tasks, or create them first."
        : trace->tree.nodes.items[candidate->callpath].in_team
            ? "Share this work out more evenly, for example with schedule(dynamic) or smaller chunks."
        : candidate->is_threaded
            ? "Divide this work more evenly among the threads, or let them take it from a common queue."
            : "Move some of this work to the other ranks, with a finer or a weighted decomposition.";
    proposal->action = "Balancing it";
}

static void describe_moving(struct proposal *proposal, GString *text, const struct candidate *candidate)
{
    struct finding *finding = &proposal->finding;
    cell_array costs = candidate_row(candidate, METRIC_DELAY);
    finding_set_ranks(finding, candidate->input->trace, &costs);
    array_free(&costs);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    g_string_printf(text, "%s is uneven from step to step, more than in total, so %s%s hold each other up in turn.",
                    proposal->subject, candidate->is_threaded ? "the threads of " : "", ranks);
    finding->advice = "Even out the work within each step, or synchronise less often so that the differences cancel.";
    proposal->action = "Evening that out";
}

static void describe_waiting(GString *text, const struct candidate *candidate)
{
    const struct working_phase *phase = candidate->phase;
    const struct catalog *catalog = candidate->input->catalog;
    int64_t all_waiting = phase->totals[METRIC_DELAY] + phase->totals[METRIC_DELAY_UNEXPLAINED] -
                          phase->totals[METRIC_DELAY_DEVICE] -
                          phase->totals[catalog->delays.items[idle_delay(catalog)].aggregate];
    if (working_phase_share(phase, candidate->waiting) < 0.0005)
        return;
    g_string_append_printf(text, " It causes %.0f%% of all waiting%s (%.1f%% of the run)",
                           100.0 * (double)candidate->waiting / (double)MAX(all_waiting, 1),
                           phase->totals[METRIC_DELAY_DEVICE] ? " for other ranks and threads" : "",
                           100 * working_phase_share(phase, candidate->waiting));
    append_waits(text, candidate);
    g_string_append_c(text, '.');
}

static struct proposal proposal_for(const struct candidate *candidate, struct finding finding)
{
    const struct trace *trace = candidate->input->trace;
    struct proposal proposal = {finding, .subject = name_with_source(trace, candidate->callpath)};
    int64_t samples = candidate_sum(candidate, METRIC_SAMPLES);
    g_autofree char *count = text_count(samples, "sample");
    if (callpath_is_estimated(trace, candidate->callpath) && samples < FEW_SAMPLES)
        proposal.remark = g_strdup_printf("This is a rough estimate, from only %s.", count);
    array_each (callpath, &candidate->callpaths)
        *array_push(&proposal.finding.callpaths) = *callpath;
    return proposal;
}

static void imbalance_propose(proposal_array *proposals, const struct candidate *candidate, GStrv changes)
{
    const struct findings_input *input = candidate->input;
    struct proposal proposal = proposal_for(
        candidate, (struct finding){FINDING_CAUSE, "balance", METRIC_DELAY, candidate->callpath, candidate->waiting,
                                    .changes = changes, .worst = worst_instance(candidate, NONE)});
    GString *text = g_string_new(NULL);
    if (candidate->slow.count == 1 && !candidate->is_kernel && candidate->mean_of_rest <= candidate->longest / 200)
        describe_single(&proposal, text, candidate);
    else if (candidate->slow.count && candidate->longest - candidate->mean >= candidate->balance_guess / 2)
        describe_steady(&proposal, text, candidate);
    else
        describe_moving(&proposal, text, candidate);
    if (callpath_region(input->trace, candidate->callpath)->role == ROLE_OFF_CPU)
        proposal.finding.advice =
            input->catalog->metrics.items[candidate_sum(candidate, METRIC_SLEEP) ? METRIC_SLEEP : METRIC_OFF_CPU]
                .declared.advice;
    if (candidate->is_kernel) {
        g_string_prepend(text, "the kernel ");
        proposal.finding.advice = "Divide its work more evenly among the devices. If that is even already, check "
                                  "whether a device is shared with another rank or job, or runs at a lower clock.";
    }
    text->str[0] = g_ascii_toupper(text->str[0]);
    proposal.statement_length = text->len;
    describe_waiting(text, candidate);
    proposal.finding.text = g_string_free(text, FALSE);
    proposal.joint_action = "Balancing them together";
    /* The threads that idle beside it are the other finding's. */
    proposal.explains = delay_costs_sum(input, candidate->callpaths.items, candidate->callpaths.count);
    proposal.explains[idle_delay(input->catalog)] =
        MAX(proposal.explains[idle_delay(input->catalog)] - (candidate->idling - candidate->pool_idling), 0);
    for (uint32_t delay = 0; candidate->pool_idling && delay < input->catalog->delays.count; delay++)
        proposal.explains[delay] *= !delay_is_of_pthreads(input->catalog, delay);
    proposal_add(proposals, proposal, input);
}

static void serial_propose(proposal_array *proposals, const struct candidate *candidate)
{
    const struct findings_input *input = candidate->input;
    double speed_up = 1 + (double)candidate->idling / (double)MAX(candidate_sum(candidate, METRIC_COMP), 1);
    /* Delay costs include waiting that is passed on. */
    if (candidate->pool_idling)
        speed_up = MIN(speed_up, (double)candidate->phase->threads / (double)input->trace->processes.count);
    char factor[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *prefix =
        g_strdup_printf("faster=%s:", g_ascii_formatd(factor, sizeof factor, "%g", round(speed_up * 10) / 10));
    GStrv changes =
        changes_for_work(prefix, candidate->callpaths.items, candidate->callpaths.count, candidate->phase, input);
    if (!changes)
        return;
    bool is_pool = candidate->pool_idling > candidate->idling / 2;
    uint32_t metric = is_pool ? METRIC_DELAY_PTHREAD : METRIC_OMP_IDLE_THREADS;
    struct proposal proposal =
        proposal_for(candidate, (struct finding){FINDING_SERIAL, "distribute", metric, candidate->callpath,
                                                 candidate->idling, .changes = changes, .worst.location = NONE});
    struct finding *finding = &proposal.finding;
    cell_array idle = candidate_row(candidate, metric);
    finding_set_ranks(finding, input->trace, &idle);
    /* Delay costs lie with the cause, and do not tell how many waited. */
    g_autofree char *threads = is_pool ? g_strdup("other threads") : text_count(idle.count, "thread");
    array_free(&idle);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    finding->text =
        g_strdup_printf("Too little parallelism: %s leaves %s of %s idle (%.1f%% of the run).", proposal.subject,
                        threads, ranks, 100 * working_phase_share(candidate->phase, finding->time));
    finding->advice =
        is_pool ? "Divide this work among the threads too, or use fewer threads and more ranks."
                : input->catalog->metrics
                      .items[candidate->is_threaded ? METRIC_OMP_LIMITED_PARALLELISM : METRIC_OMP_IDLE_THREADS]
                      .declared.advice;
    proposal.statement_length = strlen(finding->text);
    proposal.action = "Running it on all threads";
    proposal.joint_action = "Running them all on all threads";
    proposal.explains = g_new0(int64_t, input->catalog->delays.count);
    proposal.explains[idle_delay(input->catalog)] = candidate->idling - candidate->pool_idling;
    for (uint32_t delay = 0; candidate->pool_idling && delay < input->catalog->delays.count; delay++)
        if (delay_is_of_pthreads(input->catalog, delay))
            proposal.explains[delay] = candidate_cost(candidate, delay);
    proposal_add(proposals, proposal, input);
}

/* Calls of a function from several lines of one caller have one name, and so can only be changed together. */
proposal_array causes_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct working_phase *phase = &diagnosis->phase;
    candidate_array candidates = candidates_find(phase, input);
    GStrv balances[MOST_PROPOSALS];
    size_t count = 0;
    array_each (candidate, &candidates) {
        g_auto(GStrv) changes = count == MOST_PROPOSALS ? NULL
                                                        : changes_for_work("balance=", candidate->callpaths.items,
                                                                           candidate->callpaths.count, phase, input);
        size_t same = 0;
        while (changes && same < count &&
               !g_strv_equal((const char *const *)balances[same], (const char *const *)changes))
            same++;
        if (!changes) {
            candidate_free(candidate);
        } else if (same < count) {
            candidate_absorb(&candidates.items[same], candidate);
        } else {
            balances[count] = g_steal_pointer(&changes);
            candidates.items[count++] = *candidate;
        }
    }
    proposal_array proposals = {0};
    for (size_t i = 0; i < count; i++) {
        struct candidate *candidate = &candidates.items[i];
        if (gain_matters(phase, candidate->balance_guess))
            imbalance_propose(&proposals, candidate, g_steal_pointer(&balances[i]));
        if (gain_matters(phase, candidate->serial_guess))
            serial_propose(&proposals, candidate);
        g_strfreev(balances[i]);
        candidate_free(candidate);
    }
    array_free(&candidates);
    return proposals;
}

/* The trace does not say what the device did, so no replay can tell what a remedy would gain. */
proposal_array gpu_delays_propose(struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    uint32_t call = unrecorded_gpu_main_call(input, METRIC_DELAY);
    if (call == NONE)
        return proposals;
    struct candidate candidate = candidate_of_gpu(call, &diagnosis->phase, input);
    g_autofree int64_t *costs = delay_costs_sum(input, candidate.callpaths.items, candidate.callpaths.count);
    for (size_t delay = 0; delay < input->catalog->delays.count; delay++)
        diagnosis->explained[delay] = sum_saturated(diagnosis->explained[delay], costs[delay]);
    /* A thread that waits for the one that drives the GPU has no device that could take some of the work. */
    int64_t of_others =
        candidate.is_threaded && !candidate.mean_of_rest ? candidate_sum(&candidate, METRIC_DELAY_PTHREAD) : 0;
    patan_time gain =
        MIN(candidate_sum(&candidate, METRIC_CRITICAL_PATH) - candidate.mean, candidate.waiting - of_others);
    struct proposal proposal =
        proposal_for(&candidate, (struct finding){FINDING_CAUSE, "device", METRIC_DELAY, call, candidate.waiting, gain,
                                                  .worst = worst_instance(&candidate, NONE)});
    struct finding *finding = &proposal.finding;
    GString *text = g_string_new(NULL);
    if (candidate.slow.count && candidate.longest - candidate.mean >= gain / 2) {
        g_autofree char *excess = text_duration(candidate.longest - candidate.mean_of_rest);
        g_autofree char *where =
            name_of_locations(input->trace, candidate.slow.items, candidate.slow.count, candidate.is_threaded);
        g_string_printf(text, "Late from the GPU's runtime: the time inside it is %s%s longer on %s than elsewhere",
                        candidate.slow.count > 1 ? "up to " : "", excess, where);
        finding_take_ranks(finding, &candidate);
    } else {
        cell_array row = candidate_row(&candidate, METRIC_DELAY);
        finding_set_ranks(finding, input->trace, &row);
        array_free(&row);
        g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
        g_string_printf(text, "Late from the GPU's runtime: the time inside it is uneven from step to step on %s",
                        ranks);
    }
    g_string_append_printf(text, ", most in %s.", proposal.subject);
    describe_waiting(text, &candidate);
    finding->text = g_string_free(text, FALSE);
    finding->advice =
        "See whether the devices have equal work, and whether ranks share one. Score-P records what they run.";
    /* The time for which a thread was blocked is measured, however few its samples are. */
    int64_t blocked = 0;
    array_each (callpath, &candidate.callpaths)
        if (!callpath_is_estimated(input->trace, *callpath))
            blocked = sum_saturated(blocked, cube_sum(input->cube, METRIC_DEVICE_RUNTIME, *callpath));
    if (blocked > candidate_sum(&candidate, METRIC_DEVICE_RUNTIME) / 2)
        g_clear_pointer(&proposal.remark, g_free);
    proposal.is_bound = true;
    proposal.action = "Evening that out";
    proposal_add(&proposals, proposal, input);
    candidate_free(&candidate);
    return proposals;
}
