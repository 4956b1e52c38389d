/* Findings straight from the metrics that have advice. No replay can express that advice, so their gains are bounds. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/diagnosis/waits.h"
#include "analyzer/findings/names.h"
#include "analyzer/findings/overhead.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

static bool gives_advice(const struct catalog *catalog, uint32_t metric)
{
    return metric != NONE && catalog->metrics.items[metric].declared.advice &&
           metric_is_time(&catalog->metrics.items[metric]);
}

/* The most specific metric that makes up most of the finding. */
static uint32_t find_detail(const struct findings_input *input, uint32_t metric, uint32_t callpath)
{
    int64_t time = cube_sum(input->cube, metric, callpath);
    for (uint32_t child = metric + 1; child < input->catalog->metrics.count; child++)
        if (input->catalog->metrics.items[child].parent == metric && gives_advice(input->catalog, child) &&
            cube_sum(input->cube, child, callpath) > time / 2)
            metric = child;
    return metric;
}

static bool is_lock_metric(const struct catalog *catalog, uint32_t metric)
{
    uint32_t parent = catalog->metrics.items[metric].parent;
    return parent == METRIC_OMP_CRITICAL || parent == METRIC_OMP_LOCK_API || parent == METRIC_PTHREAD_LOCK_API;
}

/* Names the lock, and the call path holding it, that the call path waited longest for. */
static void append_lock(GString *text, const struct findings_input *input, uint32_t callpath)
{
    struct id_map index_by_key = {0};
    ARRAY(int64_t) sums = {0};
    struct statistic worst = {0};
    array_each (statistic, input->statistics) {
        if (statistic->kind != STATISTIC_LOCK || statistic->callpath != callpath)
            continue;
        uint32_t index = id_map_number(&index_by_key, id_pair(statistic->other, statistic->lock));
        if (index == sums.count)
            *array_push(&sums) = 0;
        sums.items[index] = sum_saturated(sums.items[index], statistic->value);
        if (sums.items[index] > worst.value) {
            worst = *statistic;
            worst.value = sums.items[index];
        }
    }
    id_map_free(&index_by_key);
    array_free(&sums);
    if (!worst.value)
        return;
    g_autofree char *holder = name_of_place(input->trace, worst.other, NAME_WIDTH);
    if (worst.lock_name != NONE && *input->trace->names.items[worst.lock_name])
        g_string_append_printf(text, " The lock is `%s`", input->trace->names.items[worst.lock_name]);
    else
        g_string_append_printf(text, " The lock is number %u", worst.lock);
    g_string_append_printf(text, ", mostly held until %s.", holder);
}

static void append_busiest_pair(GString *text, const struct findings_input *input, uint32_t callpath, uint32_t rank)
{
    array_each (statistic, input->statistics) {
        if (statistic->kind == STATISTIC_MESSAGES && statistic->callpath == callpath &&
            input->trace->locations.items[statistic->location].info.rank == rank) {
            g_autofree char *count = text_count(statistic->value, "message");
            g_string_append_printf(text, " Rank %u sends %s from here to rank %u.", rank, count, statistic->other);
        }
    }
}

static const char *remedy_of(const struct catalog *catalog, uint32_t metric)
{
    for (uint32_t above = metric; above != NONE; above = catalog->metrics.items[above].parent) {
        if (catalog->metrics.items[above].declared.remedy)
            return catalog->metrics.items[above].declared.remedy;
        if (is_lock_metric(catalog, above))
            return "locking";
    }
    return catalog_has_trait(catalog, metric, TRAIT_WAITING)             ? "balance"
           : catalog_is_within(catalog, metric, METRIC_OMP_IDLE_THREADS) ? "distribute"
           : catalog_is_within(catalog, metric, METRIC_OFF_CPU) || catalog_is_within(catalog, metric, METRIC_MPI_IO) ||
                   catalog_is_within(catalog, metric, METRIC_FILE_IO)
               ? "io"
           : catalog_is_within(catalog, metric, METRIC_MPI) ? "network"
                                                            : "speed_up";
}

/* The call waits for nothing, or loses the largest part of its time that the metric has on any location. */
static char *bound_change(const struct findings_input *input, uint32_t metric, uint32_t callpath)
{
    if (catalog_has_trait(input->catalog, metric, TRAIT_WAITING))
        return change_for_no_waiting(callpath);
    cell_array row = cube_row(input->cube, metric, callpath), times = cube_row(input->cube, METRIC_EXECUTION, callpath);
    double part = 0;
    if (catalog_is_within(input->catalog, metric, METRIC_OMP_IDLE_THREADS))
        return change_for_scaling(callpath, (double)cells_sum(&times) /
                                                (double)sum_saturated(cells_sum(&times), cells_sum(&row)));
    array_each (cell, &row) {
        size_t i = array_count_leading(time, &times, time->location < cell->location);
        part = MAX(part, i < times.count ? (double)cell->value / (double)times.items[i].value : 1);
    }
    return change_for_scaling(callpath, MAX(1 - part, 0));
}

/*
 * Waiting may also be cured at its cause, which at best shares it out as work; but not the queue for a lock. Other time
 * in MPI may hide waiting, as polls do, unless some finding has its cause.
 */
static bool may_be_cured_at_cause(const struct diagnosis *diagnosis, const struct findings_input *input,
                                  uint32_t metric, uint32_t callpath)
{
    if (catalog_has_trait(input->catalog, metric, TRAIT_WAITING))
        return !is_lock_metric(input->catalog, metric);
    bool has_cause = false;
    array_each (finding, &diagnosis->findings)
        has_cause |= finding->kind == FINDING_CAUSE;
    return !has_cause && kind_is_mpi(input->trace->tree.nodes.items[callpath].kind);
}

/* The first of the call paths is the costliest. */
static void pattern_propose(proposal_array *proposals, const struct diagnosis *diagnosis,
                            const struct findings_input *input, uint32_t metric, const uint32_t *callpaths,
                            size_t count, int64_t time)
{
    const struct trace *trace = input->trace;
    const struct metric *metrics = input->catalog->metrics.items;
    uint32_t callpath = callpaths[0], detail = find_detail(input, metric, callpath);
    struct finding finding = {
        FINDING_PATTERN,
        remedy_of(input->catalog, detail),
        metric,
        callpath,
        time,
        may_be_cured_at_cause(diagnosis, input, metric, callpath) ? time / diagnosis->phase.threads : 0,
        g_new0(char *, count + 1),
        .advice = metrics[detail].declared.advice,
        .worst = longest_wait(input->blame, metric, callpath)};
    for (size_t i = 0; i < count; i++) {
        finding.changes[i] = bound_change(input, metric, callpaths[i]);
        *array_push(&finding.callpaths) = callpaths[i];
    }
    cell_array row = cube_row(input->cube, metric, callpath);
    uint32_t worst_rank = finding_set_ranks(&finding, trace, &row);
    ARRAY(uint32_t) waiters = {0};
    bool on_threads = false;
    array_each (cell, &row) {
        *array_push(&waiters) = cell->location;
        on_threads |= trace->locations.items[cell->location].info.thread > 0;
    }
    g_autofree char *who = on_threads ? name_of_locations(trace, waiters.items, waiters.count, true)
                                      : text_ranks(finding.ranks.items, finding.ranks.count);
    g_autofree char *duration = text_duration(time);
    g_autofree char *caller = name_of_caller(trace, callpath);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %.1f%% of the run (%s), %s `%s` on %s", metrics[detail].declared.name,
                    100 * working_phase_share(&diagnosis->phase, time), duration,
                    time > cells_sum(&row) ? "in many places; most in" : "in", caller, who);
    if (finding.ranks.count > 1)
        g_string_append_printf(text, ", most on rank %u", worst_rank);
    g_string_append_c(text, '.');
    data_space_describe(text, input->data_space, trace, metric, callpath);
    if (is_lock_metric(input->catalog, metric))
        append_lock(text, input, callpath);
    if (catalog_has_trait(input->catalog, metric, PATAN_NAMES_RECEIVER))
        append_busiest_pair(text, input, callpath, worst_rank);
    finding.text = g_string_free(text, FALSE);
    proposal_add(proposals, (struct proposal){finding, true, .action = "Avoiding it"}, input);
    array_free(&waiters);
}

static bool is_explained(const struct diagnosis *diagnosis, const struct catalog *catalog, uint32_t index)
{
    const struct metric *metric = &catalog->metrics.items[index];
    if (metric->delay == NONE || !catalog_has_trait(catalog, index, PATAN_REPORTED_BY_CAUSE))
        return false;
    int64_t waiting = 0;
    array_each (other, &catalog->metrics)
        waiting += other->delay == metric->delay ? diagnosis->phase.totals[other - catalog->metrics.items] : 0;
    return diagnosis->explained[metric->delay] > waiting / 2;
}

/* Whether another finding has this very time. */
static bool is_reported(const struct diagnosis *diagnosis, const struct findings_input *input, uint32_t metric,
                        uint32_t callpath)
{
    /* Threads that idle during a call of their master's do so for that call's reasons. */
    if (metric == METRIC_OMP_IDLE_THREADS && input->trace->tree.nodes.items[callpath].kind != METRIC_COMP)
        return true;
    if (catalog_has_trait(input->catalog, metric, PATAN_EXPLAINS_IO))
        return kind_is_file(input->trace->tree.nodes.items[callpath].kind);
    bool is_waiting = catalog_has_trait(input->catalog, metric, TRAIT_WAITING);
    if (metric != METRIC_OFF_CPU && !catalog_has_trait(input->catalog, metric, PATAN_REPORTED_BY_CAUSE))
        return false;
    array_each (finding, &diagnosis->findings) {
        bool is_alike = metric == METRIC_OMP_IDLE_THREADS ? finding->kind == FINDING_SERIAL
                                                          : !is_waiting || finding->kind == FINDING_STRUCTURE;
        if (finding->kind == FINDING_PLACEMENT && metric == METRIC_OFF_CPU)
            is_alike = cube_sum(input->cube, METRIC_CORE_WAIT, callpath) > cube_sum(input->cube, metric, callpath) / 2;
        if (is_alike && finding_covers(finding, callpath))
            return true;
    }
    return false;
}

static void metric_examine(proposal_array *proposals, const struct diagnosis *diagnosis,
                           const struct findings_input *input, uint32_t metric, bool is_accounted_for)
{
    const struct working_phase *phase = &diagnosis->phase;
    const struct metric *metrics = input->catalog->metrics.items;
    size_t found_before = proposals->count;
    ARRAY(uint32_t) places = {0};
    int64_t total = 0, largest = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time =
            callpath_is_overhead(input->trace, callpath) ? 0 : working_phase_sum(phase, input, metric, callpath);
        /* Another module's refinement has advice of its own, whatever the cause. */
        bool is_refined = time && metrics[find_detail(input, metric, callpath)].module != metrics[metric].module;
        if (!time || (!is_refined && (is_accounted_for || is_reported(diagnosis, input, metric, callpath))))
            continue;
        if (gain_matters(phase, time / phase->threads))
            pattern_propose(proposals, diagnosis, input, metric, &callpath, 1, time);
        *array_push(&places) = callpath;
        if (time > largest) {
            *array_last(&places) = places.items[0];
            places.items[0] = callpath;
        }
        largest = MAX(largest, time);
        total = sum_saturated(total, time);
    }
    if (proposals->count == found_before && gain_matters(phase, total / phase->threads))
        pattern_propose(proposals, diagnosis, input, metric, places.items, places.count, total);
    array_free(&places);
}

static void metrics_examine(proposal_array *proposals, const struct diagnosis *diagnosis,
                            const struct findings_input *input, uint64_t excluded_traits)
{
    const struct catalog *catalog = input->catalog;
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++)
        if (gives_advice(catalog, metric) && !gives_advice(catalog, catalog->metrics.items[metric].parent) &&
            !catalog_has_trait(catalog, metric, excluded_traits) && !metric_is_of_devices(catalog, metric) &&
            gain_matters(&diagnosis->phase, diagnosis->phase.totals[metric] / diagnosis->phase.threads))
            metric_examine(proposals, diagnosis, input, metric, is_explained(diagnosis, catalog, metric));
}

void patterns_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input)
{
    metrics_examine(proposals, diagnosis, input, 0);
}

void patterns_ask(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    metrics_examine(&proposals, diagnosis, input, PATAN_REPORTED_BY_CAUSE);
    array_each (proposal, &proposals)
        proposal_free(proposal);
    array_free(&proposals);
}
