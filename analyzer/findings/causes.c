/*
 * A cause is a call path with delay costs. Its gain is its time on the critical path beyond the mean, which is what the
 * run would lose if everyone had the mean; but no more than the waiting that it causes could make up for.
 */
#include "analyzer/findings/candidates.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

enum { MOST_WAITS_NAMED = 2 };

static uint32_t idle_delay(const struct catalog *catalog)
{
    return catalog->metrics.items[METRIC_OMP_IDLE_THREADS].delay;
}

static int64_t candidate_cost(const struct candidate *candidate, uint32_t delay)
{
    return candidate_sum(candidate, candidate->input->catalog->delays.items[delay].aggregate);
}

/* The costliest wait that the call path caused directly: of one kind, or of any but idling for NONE. */
static struct instance worst_instance(const struct candidate *candidate, uint32_t delay)
{
    struct delay_source worst = {.worst.location = NONE};
    for (size_t i = 0; i < candidate->input->blame->location_count; i++)
        array_each (delay_source, &candidate->input->blame->locations[i].delay_sources)
            if (delay_source->worst_cost > worst.worst_cost && candidate_holds(candidate, delay_source->callpath) &&
                (delay == NONE ? delay_source->delay != idle_delay(candidate->input->catalog)
                               : delay_source->delay == delay))
                worst = *delay_source;
    return worst.worst;
}

/* Where a kind of waiting is worst in the whole run, for costs that reached it only through other waits. */
static struct instance main_wait(const struct findings_input *input, uint32_t delay)
{
    struct instance wait = {.location = NONE};
    int64_t largest = 0;
    for (uint32_t metric = 0; metric < input->catalog->metrics.count; metric++) {
        for (uint32_t callpath = 0;
             input->catalog->metrics.items[metric].delay == delay && callpath < input->cube->callpath_count;
             callpath++) {
            int64_t time = cube_sum(input->cube, metric, callpath);
            if (time > largest) {
                largest = time;
                wait = (struct instance){.metric = metric, .callpath = callpath};
            }
        }
    }
    return wait;
}

/* The costliest kinds of waiting, as long as they are a tenth of it. */
static void append_waits(GString *text, const struct candidate *candidate)
{
    const struct findings_input *input = candidate->input;
    uint32_t named[MOST_WAITS_NAMED] = {NONE, NONE};
    for (size_t n = 0; n < MOST_WAITS_NAMED; n++) {
        int64_t largest = candidate->waiting / 10;
        for (uint32_t delay = 0; delay < input->catalog->delays.count; delay++) {
            if (delay != idle_delay(input->catalog) && (n == 0 || delay != named[0]) &&
                candidate_cost(candidate, delay) > largest) {
                largest = candidate_cost(candidate, delay);
                named[n] = delay;
            }
        }
        if (named[n] == NONE)
            return;
        struct instance wait = worst_instance(candidate, named[n]);
        if (wait.location == NONE ||
            4 * candidate_sum(candidate, input->catalog->delays.items[named[n]].short_term) < largest)
            wait = main_wait(input, named[n]);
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
    array_each (cell, &visits)
        if (cell->location == candidate->slowest)
            return cell->value;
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
            steps = MAX(steps, sums[delay].occasions);
    return steps;
}

static void describe_imbalance(struct finding *finding, const struct candidate *candidate)
{
    const struct trace *trace = candidate->input->trace;
    const struct working_phase *phase = candidate->phase;
    g_autofree char *name = name_with_source(trace, candidate->callpath);
    bool is_off_cpu = callpath_region(trace, candidate->callpath)->role == ROLE_OFF_CPU;
    GString *text = g_string_new(name);
    text->str[0] = g_ascii_toupper(text->str[0]);
    if (!candidate->computes) {
        g_autofree char *caller = name_of_caller(trace, candidate->callpath);
        g_string_append_printf(text, " in `%s`", caller);
    }
    bool is_steady = candidate->longest - candidate->mean >= finding->gain / 2 && candidate->slow.count;
    if (is_steady) {
        int64_t steps = count_steps(candidate, candidate->longest - candidate->mean_of_rest);
        g_autofree char *excess = text_duration((candidate->longest - candidate->mean_of_rest) / steps);
        g_autofree char *where =
            name_of_locations(trace, candidate->slow.items, candidate->slow.count, candidate->is_threaded);
        g_string_append_printf(text, " %s %s%s longer%s on %s than elsewhere.", is_off_cpu ? "lasts" : "runs",
                               candidate->slow.count > 1 ? "up to " : "", excess, steps > 1 ? " per step" : " in all",
                               where);
        array_each (location, &candidate->slow)
            if (!finding->ranks.count || *array_last(&finding->ranks) != trace->locations.items[*location].info.rank)
                *array_push(&finding->ranks) = trace->locations.items[*location].info.rank;
    } else {
        cell_array costs = candidate_row(candidate, METRIC_DELAY);
        finding_set_ranks(finding, trace, &costs);
        array_free(&costs);
        g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
        g_string_append_printf(
            text,
            " takes about as long everywhere in total, but not at the same time, so %s%s hold each other up in turn.",
            candidate->is_threaded ? "the threads of " : "", ranks);
    }

    int64_t all_waiting =
        phase->totals[METRIC_DELAY] + phase->totals[METRIC_DELAY_UNEXPLAINED] -
        phase->totals[candidate->input->catalog->delays.items[idle_delay(candidate->input->catalog)].aggregate];
    g_string_append_printf(text, " It causes %.0f%% of all waiting (%.1f%% of the run)",
                           100.0 * (double)candidate->waiting / (double)MAX(all_waiting, 1),
                           100 * working_phase_share(phase, candidate->waiting));
    append_waits(text, candidate);
    g_autofree char *gain = text_duration(finding->gain);
    g_autofree char *duration = text_duration(phase->duration);
    g_string_append_printf(text, ". %s would save about %s of %s.", is_steady ? "Balancing it" : "Evening that out",
                           gain, duration);
    finding->text = g_string_free(text, FALSE);
    finding->advice =
        !candidate->computes
            ? "The time is in the call itself: check what it moves, and that each thread has a core of its own."
        : is_off_cpu ? candidate->input->catalog->metrics.items[METRIC_OFF_CPU].declared.advice
        : !is_steady ? "Even out the work within each step, or loosen the dependence that makes them take turns."
        : candidate->is_threaded
            ? "Share this work out more evenly, for example with schedule(dynamic) or smaller chunks."
            : "Move some of this work to the other ranks, with a finer or a weighted decomposition.";
}

static void describe_serial(struct finding *finding, const struct candidate *candidate)
{
    const struct findings_input *input = candidate->input;
    cell_array idle = candidate_row(candidate, METRIC_OMP_IDLE_THREADS);
    finding_set_ranks(finding, input->trace, &idle);
    g_autofree char *name = name_with_source(input->trace, candidate->callpath);
    g_autofree char *threads = text_count(idle.count, "thread");
    array_free(&idle);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    g_autofree char *gain = text_duration(finding->gain);
    g_autofree char *duration = text_duration(candidate->phase->duration);
    finding->text = g_strdup_printf(
        "Too little parallelism: %s leaves %s of %s idle (%.1f%% of the run). Running it on all "
        "threads would save about %s of %s.",
        name, threads, ranks, 100 * working_phase_share(candidate->phase, finding->time), gain, duration);
    finding->advice =
        input->catalog->metrics.items[candidate->is_threaded ? METRIC_OMP_LIMITED_PARALLELISM : METRIC_OMP_IDLE_THREADS]
            .declared.advice;
}

static void finding_add(struct diagnosis *diagnosis, struct finding finding, const struct candidate *candidate)
{
    const struct trace *trace = candidate->input->trace;
    int64_t samples = candidate_sum(candidate, METRIC_SAMPLES);
    if (callpath_is_estimated(trace, candidate->callpath) && samples < FEW_SAMPLES) {
        g_autofree char *text = finding.text, *count = text_count(samples, "sample");
        finding.text = g_strdup_printf("%s This is a rough estimate, from only %s.", text, count);
    }
    array_each (callpath, &candidate->callpaths)
        *array_push(&finding.callpaths) = *callpath;
    *array_push(&diagnosis->findings) = finding;
}

bool cause_examine(struct candidate *candidate, struct diagnosis *diagnosis)
{
    const struct findings_input *input = candidate->input;
    uint32_t callpath = candidate->callpath, idling = idle_delay(input->catalog);
    size_t found_before = diagnosis->findings.count;
    patan_time critical = candidate_sum(candidate, METRIC_CRITICAL_PATH);
    int64_t idle_here = candidate->computes ? candidate_sum(candidate, METRIC_OMP_IDLE_THREADS) : 0;
    candidate_measure(candidate);
    candidate->waiting = candidate_sum(candidate, METRIC_DELAY) - candidate_cost(candidate, idling);

    /* The two gains add up: balancing brings the critical time down to the mean, and more threads divide that. */
    uint32_t busy = MAX(candidate->peers, 2) - 1;
    struct finding imbalance = {FINDING_CAUSE,
                                METRIC_DELAY,
                                callpath,
                                candidate->waiting,
                                MIN(critical - candidate->mean, candidate->waiting / busy),
                                .worst = worst_instance(candidate, NONE)};
    struct finding serial = {FINDING_SERIAL,
                             METRIC_OMP_IDLE_THREADS,
                             callpath,
                             idle_here,
                             MIN(critical, idle_here / diagnosis->phase.threads),
                             .worst.location = NONE};
    if (gain_matters(&diagnosis->phase, imbalance.gain)) {
        describe_imbalance(&imbalance, candidate);
        finding_add(diagnosis, imbalance, candidate);
        for (uint32_t delay = 0; delay < input->catalog->delays.count; delay++)
            diagnosis->explained[delay] +=
                delay == idling ? candidate_cost(candidate, delay) - MIN(idle_here, candidate_cost(candidate, delay))
                                : candidate_cost(candidate, delay);
    }
    if (gain_matters(&diagnosis->phase, serial.gain)) {
        describe_serial(&serial, candidate);
        finding_add(diagnosis, serial, candidate);
        diagnosis->explained[idling] += idle_here;
    }
    return diagnosis->findings.count > found_before;
}
