#include "analyzer/findings/diagnosis/waits.h"

#include "analyzer/model/stretches.h"
#include "analyzer/replay/sum_table.h"

struct instance longest_wait(const struct blame *blame, uint32_t metric, uint32_t callpath)
{
    struct instance longest = {.location = NONE};
    for (size_t i = 0; i < blame->location_count; i++)
        array_each (wait, &blame->locations[i].longest_waits)
            if ((metric == NONE || wait->metric == metric) && wait->callpath == callpath &&
                wait->until - wait->from > longest.until - longest.from)
                longest = *wait;
    return longest;
}

static bool is_wait_within(const struct catalog *catalog, uint32_t metric, uint32_t root)
{
    return catalog->metrics.items[metric].delay != NONE && metric != METRIC_OMP_IDLE_THREADS &&
           (root == NONE || catalog_is_within(catalog, metric, root));
}

struct instance main_wait(const struct findings_input *input, const struct working_phase *phase, uint32_t root,
                          uint32_t delay)
{
    uint32_t main_metric = NONE, main_callpath = NONE;
    int64_t largest = 0;
    for (uint32_t metric = 0; metric < input->catalog->metrics.count; metric++) {
        if (phase->totals[metric] <= largest || !is_wait_within(input->catalog, metric, root) ||
            (delay != NONE && input->catalog->metrics.items[metric].delay != delay))
            continue;
        for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
            int64_t time = working_phase_sum(phase, input, metric, callpath);
            if (time > largest) {
                largest = time;
                main_metric = metric;
                main_callpath = callpath;
            }
        }
    }
    return longest_wait(input->blame, main_metric, main_callpath);
}

static patan_time median_stretch(const struct trace *trace)
{
    ARRAY(patan_time) lengths = {0};
    array_each (stretch, &trace->stretches)
        *array_push(&lengths) = stretch->kept.until - stretch->kept.from;
    array_sort(&lengths, *a < *b);
    patan_time median = lengths.count ? lengths.items[lengths.count / 2] : 0;
    array_free(&lengths);
    return median;
}

uint32_t waits_outlasting_stretches(const struct findings_input *input, const struct working_phase *phase)
{
    enum { NOTABLE_PART = 10 };
    if (!trace_is_estimated(input->trace))
        return NONE;
    patan_time stretch = median_stretch(input->trace);
    uint32_t worst = NONE;
    int64_t sum = 0, most = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t waiting = phase->is_outside[callpath] ? 0 : trait_sum(input, TRAIT_WAITING, METRIC_TIME, callpath);
        if (!waiting || waiting / MAX(cube_sum(input->cube, METRIC_VISITS, callpath), 1) <= stretch)
            continue;
        sum = sum_saturated(sum, waiting);
        worst = waiting > most ? callpath : worst;
        most = MAX(most, waiting);
    }
    return sum > phase->totals[METRIC_TIME] / NOTABLE_PART ? worst : NONE;
}

int64_t *waiting_by_delay(const struct findings_input *input, const struct working_phase *phase, uint32_t root)
{
    int64_t *waiting = g_new0(int64_t, input->catalog->delays.count);
    for (uint32_t metric = 0; metric < input->catalog->metrics.count; metric++) {
        uint32_t delay = input->catalog->metrics.items[metric].delay;
        if (is_wait_within(input->catalog, metric, root))
            waiting[delay] = sum_saturated(waiting[delay], phase->totals[metric]);
    }
    return waiting;
}
