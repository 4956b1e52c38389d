/*
 * A cause is a call path with delay costs. Its gain is its time on the critical path beyond the mean, which is what the
 * run would lose if everyone had the mean; but no more than the waiting that it causes could make up for.
 */
#include "analyzer/findings/diagnosis.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

enum { MAX_SYMPTOMS = 2 };

struct suspect {
    const struct evidence *evidence;
    const struct working_phase *phase;
    uint32_t callpath;
    bool is_threaded, computes;
    int64_t waiting; /* That it causes. */
    uint32_t peers;  /* The locations among which it could be balanced. */
    patan_time mean, longest, mean_of_rest;
    uint32_t slowest;
    ARRAY(uint32_t) slow; /* The locations that are nearer to the longest than to the rest. */
};

static uint32_t idle_delay(const struct catalog *catalog)
{
    return catalog->metrics.items[METRIC_OMP_IDLE_THREADS].delay;
}

static int64_t suspect_cost(const struct suspect *suspect, uint32_t delay)
{
    return cube_sum(suspect->evidence->cube, suspect->evidence->catalog->delays.items[delay].aggregate,
                    suspect->callpath);
}

static bool is_peer(const struct suspect *suspect, const struct location *location)
{
    return location->info.kind == PATAN_THREAD && location->timeline.entries.count &&
           (suspect->is_threaded || location->info.thread == 0);
}

static void suspect_measure(struct suspect *suspect)
{
    const struct trace *trace = suspect->evidence->trace;
    g_autofree patan_time *work = g_new0(patan_time, trace->locations.count);
    cell_array times = cube_row(suspect->evidence->cube, METRIC_EXECUTION, suspect->callpath);
    cell_array waits = cube_row(suspect->evidence->cube, METRIC_WAIT_DIRECTNESS, suspect->callpath);
    array_each (cell, &times) {
        work[cell->location] = cell->value;
        suspect->is_threaded |= trace->locations.items[cell->location].info.thread > 0;
    }
    array_each (cell, &waits)
        work[cell->location] -= cell->value;

    double sum = 0, rest = 0;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (!is_peer(suspect, &trace->locations.items[i]))
            continue;
        suspect->peers++;
        sum += (double)work[i];
        if (work[i] > suspect->longest) {
            suspect->longest = work[i];
            suspect->slowest = i;
        }
    }
    suspect->mean = (patan_time)(sum / MAX(suspect->peers, 1));
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (is_peer(suspect, &trace->locations.items[i]) &&
            work[i] - suspect->mean > (suspect->longest - suspect->mean) / 2)
            *array_push(&suspect->slow) = i;
        else if (is_peer(suspect, &trace->locations.items[i]))
            rest += (double)work[i];
    }
    suspect->mean_of_rest = (patan_time)(rest / (double)MAX(suspect->peers - suspect->slow.count, 1));
}

/* The costliest wait that the call path caused directly: of one kind, or of any but idling for NONE. */
static struct instance worst_instance(const struct suspect *suspect, uint32_t delay)
{
    struct culprit worst = {.worst.location = NONE};
    for (size_t i = 0; i < suspect->evidence->blame->location_count; i++)
        array_each (culprit, &suspect->evidence->blame->locations[i].culprits)
            if (culprit->callpath == suspect->callpath && culprit->worst_cost > worst.worst_cost &&
                (delay == NONE ? culprit->delay != idle_delay(suspect->evidence->catalog) : culprit->delay == delay))
                worst = *culprit;
    return worst.worst;
}

/* Where a kind of waiting is worst in the whole run, for costs that reached it only through other waits. */
static struct instance main_symptom(const struct evidence *evidence, uint32_t delay)
{
    struct instance symptom = {.location = NONE};
    int64_t largest = 0;
    for (uint32_t metric = 0; metric < evidence->catalog->metrics.count; metric++) {
        for (uint32_t callpath = 0;
             evidence->catalog->metrics.items[metric].delay == delay && callpath < evidence->cube->callpath_count;
             callpath++) {
            int64_t time = cube_sum(evidence->cube, metric, callpath);
            if (time > largest) {
                largest = time;
                symptom = (struct instance){.metric = metric, .callpath = callpath};
            }
        }
    }
    return symptom;
}

/* The costliest kinds of waiting, as long as they are a tenth of it. */
static void append_symptoms(GString *text, const struct suspect *suspect)
{
    const struct evidence *evidence = suspect->evidence;
    uint32_t named[MAX_SYMPTOMS] = {NONE, NONE};
    for (size_t n = 0; n < MAX_SYMPTOMS; n++) {
        int64_t largest = suspect->waiting / 10;
        for (uint32_t delay = 0; delay < evidence->catalog->delays.count; delay++) {
            if (delay != idle_delay(evidence->catalog) && (n == 0 || delay != named[0]) &&
                suspect_cost(suspect, delay) > largest) {
                largest = suspect_cost(suspect, delay);
                named[n] = delay;
            }
        }
        if (named[n] == NONE)
            return;
        struct instance symptom = worst_instance(suspect, named[n]);
        if (symptom.location == NONE ||
            4 * cube_sum(evidence->cube, evidence->catalog->delays.items[named[n]].short_term, suspect->callpath) <
                largest)
            symptom = main_symptom(evidence, named[n]);
        if (symptom.location == NONE)
            return;
        g_autofree char *caller = name_of_caller(evidence->trace, symptom.callpath);
        g_string_append_printf(text, "%s %s in `%s`", n ? " and" : ", seen as",
                               evidence->catalog->metrics.items[symptom.metric].declared.name, caller);
    }
}

/*
 * Visits where the trace counts them. Otherwise how often the call path made the slowest location late, provided that
 * those occasions add up to about its whole excess; else 1.
 */
static int64_t count_steps(const struct suspect *suspect, patan_time excess)
{
    cell_array visits = cube_row(suspect->evidence->cube, METRIC_VISITS, suspect->callpath);
    array_each (cell, &visits)
        if (cell->location == suspect->slowest)
            return cell->value;
    int64_t steps = 1;
    array_each (culprit, &suspect->evidence->blame->locations[suspect->slowest].culprits)
        if (culprit->callpath == suspect->callpath && ABS(culprit->excess - excess) <= excess / 10)
            steps = MAX(steps, culprit->occasions);
    return steps;
}

static void describe_imbalance(struct finding *finding, const struct suspect *suspect)
{
    const struct trace *trace = suspect->evidence->trace;
    const struct working_phase *phase = suspect->phase;
    g_autofree char *name = name_with_source(trace, suspect->callpath);
    GString *text = g_string_new(name);
    if (!suspect->computes) {
        g_autofree char *caller = name_of_caller(trace, suspect->callpath);
        g_string_append_printf(text, " in `%s`", caller);
    }
    bool is_steady = suspect->longest - suspect->mean >= finding->gain / 2 && suspect->slow.count;
    if (is_steady) {
        int64_t steps = count_steps(suspect, suspect->longest - suspect->mean_of_rest);
        g_autofree char *excess = text_duration((suspect->longest - suspect->mean_of_rest) / steps);
        g_autofree char *where =
            name_of_locations(trace, suspect->slow.items, suspect->slow.count, suspect->is_threaded);
        g_string_append_printf(text, " runs %s%s longer%s on %s than elsewhere.",
                               suspect->slow.count > 1 ? "up to " : "", excess, steps > 1 ? " per step" : " in all",
                               where);
        array_each (location, &suspect->slow)
            if (!finding->ranks.count || *array_last(&finding->ranks) != trace->locations.items[*location].info.rank)
                *array_push(&finding->ranks) = trace->locations.items[*location].info.rank;
    } else {
        cell_array costs = cube_row(suspect->evidence->cube, METRIC_DELAY, suspect->callpath);
        finding_set_ranks(finding, trace, &costs);
        g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
        g_string_append_printf(
            text,
            " takes about as long everywhere in total, but not at the same time, so %s%s hold each other up in turn.",
            suspect->is_threaded ? "the threads of " : "", ranks);
    }

    int64_t all_waiting =
        phase->totals[METRIC_DELAY] + phase->totals[METRIC_DELAY_UNEXPLAINED] -
        phase->totals[suspect->evidence->catalog->delays.items[idle_delay(suspect->evidence->catalog)].aggregate];
    g_string_append_printf(text, " It causes %.0f%% of all waiting (%.1f%% of the run)",
                           100.0 * (double)suspect->waiting / (double)MAX(all_waiting, 1),
                           100 * working_phase_share(phase, suspect->waiting));
    append_symptoms(text, suspect);
    g_autofree char *gain = text_duration(finding->gain);
    g_autofree char *duration = text_duration(phase->end - phase->begin);
    g_string_append_printf(text, ". %s would save about %s of %s.", is_steady ? "Balancing it" : "Evening that out",
                           gain, duration);
    finding->text = g_string_free(text, FALSE);
    finding->advice =
        !suspect->computes
            ? "The time is in the call itself: check what it moves, and that each thread has a core of its own."
        : !is_steady ? "Even out the work within each step, or loosen the dependence that makes them take turns."
        : suspect->is_threaded
            ? "Share this work out more evenly, for example with schedule(dynamic) or smaller chunks."
            : "Move some of this work to the other ranks, with a finer or a weighted decomposition.";
}

static void describe_serial(struct finding *finding, const struct suspect *suspect)
{
    const struct evidence *evidence = suspect->evidence;
    cell_array idle = cube_row(evidence->cube, METRIC_OMP_IDLE_THREADS, suspect->callpath);
    finding_set_ranks(finding, evidence->trace, &idle);
    g_autofree char *name = name_with_source(evidence->trace, suspect->callpath);
    g_autofree char *threads = text_count(idle.count, "thread");
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    g_autofree char *gain = text_duration(finding->gain);
    g_autofree char *duration = text_duration(suspect->phase->end - suspect->phase->begin);
    finding->text =
        g_strdup_printf("Too little parallelism: %s leaves %s of %s idle (%.1f%% of the run). Running it on all "
                        "threads would save about %s of %s.",
                        name, threads, ranks, 100 * working_phase_share(suspect->phase, finding->time), gain, duration);
    finding->advice = evidence->catalog->metrics
                          .items[suspect->is_threaded ? METRIC_OMP_LIMITED_PARALLELISM : METRIC_OMP_IDLE_THREADS]
                          .declared.advice;
}

static void suspect_try(struct diagnosis *diagnosis, struct suspect *suspect, int64_t *explained)
{
    const struct evidence *evidence = suspect->evidence;
    uint32_t callpath = suspect->callpath, idling = idle_delay(evidence->catalog);
    patan_time critical = cube_sum(evidence->cube, METRIC_CRITICAL_PATH, callpath);
    int64_t idle_here = suspect->computes ? cube_sum(evidence->cube, METRIC_OMP_IDLE_THREADS, callpath) : 0;
    suspect_measure(suspect);
    suspect->waiting = cube_sum(evidence->cube, METRIC_DELAY, callpath) - suspect_cost(suspect, idling);

    /* The two gains add up: balancing brings the critical time down to the mean, and more threads divide that. */
    uint32_t busy = MAX(suspect->peers, 2) - 1;
    struct finding imbalance = {FINDING_CAUSE,
                                METRIC_DELAY,
                                callpath,
                                suspect->waiting,
                                MIN(critical - suspect->mean, suspect->waiting / busy),
                                .worst = worst_instance(suspect, NONE)};
    struct finding serial = {FINDING_SERIAL,
                             METRIC_OMP_IDLE_THREADS,
                             callpath,
                             idle_here,
                             MIN(critical, idle_here / diagnosis->phase.threads),
                             .worst.location = NONE};
    if (gain_matters(&diagnosis->phase, imbalance.gain)) {
        describe_imbalance(&imbalance, suspect);
        *array_push(&diagnosis->findings) = imbalance;
        for (uint32_t delay = 0; delay < evidence->catalog->delays.count; delay++)
            explained[delay] += delay == idling
                                    ? suspect_cost(suspect, delay) - MIN(idle_here, suspect_cost(suspect, delay))
                                    : suspect_cost(suspect, delay);
    }
    if (gain_matters(&diagnosis->phase, serial.gain)) {
        describe_serial(&serial, suspect);
        *array_push(&diagnosis->findings) = serial;
        explained[idling] += idle_here;
    }
}

void causes_find(struct diagnosis *diagnosis, const struct evidence *evidence, int64_t *explained)
{
    for (uint32_t callpath = OUTSIDE + 1; callpath < evidence->cube->callpath_count; callpath++) {
        const struct call_node *node = &evidence->trace->tree.nodes.items[callpath];
        if (diagnosis->phase.is_outside[callpath] || node->kind == METRIC_OVERHEAD ||
            !gain_matters(&diagnosis->phase, cube_sum(evidence->cube, METRIC_CRITICAL_PATH, callpath)))
            continue;
        struct suspect suspect = {evidence, &diagnosis->phase, callpath, node->in_team,
                                  .computes = node->kind == METRIC_COMP};
        suspect_try(diagnosis, &suspect, explained);
        array_free(&suspect.slow);
    }
}
