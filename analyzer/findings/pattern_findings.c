/* Findings straight from the metrics that have advice. Their gain is their time spread over all threads. */
#include "analyzer/findings/diagnosis.h"
#include "analyzer/findings/names.h"
#include "analyzer/findings/overhead.h"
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

static struct instance longest_wait(const struct blame *blame, uint32_t metric, uint32_t callpath)
{
    struct instance longest = {.location = NONE};
    for (size_t i = 0; i < blame->location_count; i++)
        array_each (wait, &blame->locations[i].longest_waits)
            if (wait->metric == metric && wait->callpath == callpath &&
                wait->until - wait->from > longest.until - longest.from)
                longest = *wait;
    return longest;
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

/* `time` exceeds the call path's own if it is only the largest of many small ones. */
static void pattern_finding_add(struct diagnosis *diagnosis, const struct findings_input *input, uint32_t metric,
                                uint32_t callpath, int64_t time)
{
    const struct trace *trace = input->trace;
    const struct metric *metrics = input->catalog->metrics.items;
    uint32_t detail = find_detail(input, metric, callpath);
    struct finding finding = {FINDING_PATTERN,
                              metric,
                              callpath,
                              time,
                              time / diagnosis->phase.threads,
                              .advice = metrics[detail].declared.advice,
                              .worst = longest_wait(input->blame, metric, callpath)};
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
    for (uint32_t other = OUTSIDE + 1; time > cells_sum(&row) && other < input->cube->callpath_count; other++)
        if (!diagnosis->phase.is_outside[other] && !callpath_is_overhead(trace, other))
            *array_push(&finding.callpaths) = other;
    *array_push(&diagnosis->findings) = finding;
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

static bool is_reported(const struct diagnosis *diagnosis, uint32_t callpath)
{
    array_each (finding, &diagnosis->findings)
        if (finding->callpath == callpath)
            return true;
    return false;
}

static void metric_examine(struct diagnosis *diagnosis, const struct findings_input *input, uint32_t metric,
                           bool is_accounted_for)
{
    const struct working_phase *phase = &diagnosis->phase;
    const struct metric *metrics = input->catalog->metrics.items;
    size_t found_before = diagnosis->findings.count;
    uint32_t largest = OUTSIDE;
    int64_t largest_time = 0;
    bool is_partly_reported = false;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time =
            callpath_is_overhead(input->trace, callpath) ? 0 : working_phase_sum(phase, input, metric, callpath);
        if (metric == METRIC_OFF_CPU && time && is_reported(diagnosis, callpath)) {
            is_partly_reported = true;
            continue;
        }
        if (time > largest_time) {
            largest_time = time;
            largest = callpath;
        }
        /* Another module's refinement has advice of its own, whatever the cause. */
        if (gain_matters(phase, time / phase->threads) &&
            (!is_accounted_for || metrics[find_detail(input, metric, callpath)].module != metrics[metric].module))
            pattern_finding_add(diagnosis, input, metric, callpath, time);
    }
    int64_t total = phase->totals[metric] - overhead_sum(input, metric);
    if (!is_accounted_for && !is_partly_reported && diagnosis->findings.count == found_before &&
        gain_matters(phase, total / phase->threads))
        pattern_finding_add(diagnosis, input, metric, largest, total);
}

void pattern_findings_find(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct catalog *catalog = input->catalog;
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++)
        if (gives_advice(catalog, metric) && !gives_advice(catalog, catalog->metrics.items[metric].parent) &&
            gain_matters(&diagnosis->phase, diagnosis->phase.totals[metric] / diagnosis->phase.threads))
            metric_examine(diagnosis, input, metric, is_explained(diagnosis, catalog, metric));
}
