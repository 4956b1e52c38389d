/* Whether a finding keeps growing, or is confined to a phase. Both are measured in the working phase alone. */
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/support/text.h"

enum { FEWEST_SLICES = 6, PARTS = 4 };
#define PHASE_HOLDS 0.9   /* Of the finding, */
#define LONGEST_PHASE 0.5 /* in at most this much of the run. */
#define LEAST_GROWTH 2.0  /* From the first quarter to the last, */
#define LEAST_STEP 0.1    /* with at least this part of the rise between any two quarters. */

struct time_series {
    uint32_t count;
    patan_time *bounds; /* Cut to the working phase. */
    double *values;
};

static double time_series_sum(const struct time_series *series, double from, double until)
{
    double sum = 0;
    for (uint32_t i = 0; i < series->count; i++) {
        double begin = (double)series->bounds[i], end = (double)series->bounds[i + 1];
        if (MAX(begin, from) < MIN(end, until))
            sum += series->values[i] * (MIN(end, until) - MAX(begin, from)) / (end - begin);
    }
    return sum;
}

/* Fills the finding's cost in each quarter. */
static bool time_series_grows(const struct time_series *series, double *quarters)
{
    double begin = (double)series->bounds[0], length = (double)series->bounds[series->count] - begin;
    for (int i = 0; i < PARTS; i++)
        quarters[i] = time_series_sum(series, begin + length * i / PARTS, begin + length * (i + 1) / PARTS);
    double rise = quarters[PARTS - 1] - quarters[0];
    bool grows = rise > 0 && quarters[PARTS - 1] >= LEAST_GROWTH * quarters[0];
    for (int i = 1; i < PARTS; i++)
        grows &= quarters[i] - quarters[i - 1] >= LEAST_STEP * rise;
    return grows;
}

/* The shortest run of slices that holds nearly all, widened over the neighbours that still belong to it. */
static struct stretch time_series_find_phase(const struct time_series *series)
{
    double total = 0, held = 0;
    for (uint32_t i = 0; i < series->count; i++)
        total += series->values[i];
    uint32_t best_first = 0, best_end = series->count;
    for (uint32_t first = 0, end = 1; total > 0 && end <= series->count; end++) {
        for (held += series->values[end - 1]; held - series->values[first] >= PHASE_HOLDS * total; first++)
            held -= series->values[first];
        if (held >= PHASE_HOLDS * total &&
            series->bounds[end] - series->bounds[first] < series->bounds[best_end] - series->bounds[best_first]) {
            best_first = first;
            best_end = end;
        }
    }
    double notable = total / (best_end - best_first) / 4;
    while (best_first > 0 && series->values[best_first - 1] > notable)
        best_first--;
    while (best_end < series->count && series->values[best_end] > notable)
        best_end++;
    return (struct stretch){series->bounds[best_first], series->bounds[best_end]};
}

static void finding_set_trend(struct finding *finding, enum trend trend, struct stretch when, const char *sentence)
{
    GString *text = g_string_new(finding->text);
    g_string_replace(text, " per step on ", " in the average step on ", 0);
    g_string_append_printf(text, " %s", sentence);
    g_free(finding->text);
    finding->text = g_string_free(text, FALSE);
    finding->trend = trend;
    finding->when = when;
}

static void finding_examine(struct finding *finding, const struct time_series *series)
{
    struct stretch all = {series->bounds[0], series->bounds[series->count]}, phase = time_series_find_phase(series);
    double quarters[PARTS];
    g_autofree char *first = NULL, *last = NULL, *sentence = NULL;
    if (time_series_grows(series, quarters)) {
        first = text_duration((patan_time)quarters[0]);
        last = text_duration((patan_time)quarters[PARTS - 1]);
        sentence = g_strdup_printf("It keeps growing, from %s in the first quarter of the run to %s in the last.",
                                   first, last);
        finding_set_trend(finding, TREND_GROWING, all, sentence);
    } else if ((double)(phase.until - phase.from) <= LONGEST_PHASE * (double)(all.until - all.from)) {
        first = text_duration(MAX(phase.from, 0));
        last = text_duration(MAX(phase.until, 0));
        sentence = g_strdup_printf("It is confined to the phase from %s to %s.", first, last);
        finding_set_trend(finding, TREND_PHASE, phase, sentence);
    }
}

void trends_find(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct slices *slices = &input->cube->slices;
    const struct working_phase *phase = &diagnosis->phase;
    uint32_t first = slicing_find(&slices->slicing, phase->begin),
             last = slicing_find(&slices->slicing, phase->end - 1);
    if (last + 1 < first + FEWEST_SLICES)
        return;
    g_autofree patan_time *bounds = g_new0(patan_time, last - first + 2);
    for (uint32_t i = first; i <= last + 1; i++)
        bounds[i - first] = CLAMP(slices->slicing.bounds[i], phase->begin, phase->end);
    array_each (finding, &diagnosis->findings) {
        /* A wait for a GPU often outlasts a budget's stretches, and the few that are seen would pass for a phase. */
        if (trace_is_estimated(input->trace) && callpath_is_in_unrecorded_gpu(input->trace, finding->callpath))
            continue;
        g_autofree double *values = g_new0(double, slices->slicing.count);
        if (!finding->callpaths.count)
            slices_sum(slices, finding->metric, finding->callpath, values);
        array_each (callpath, &finding->callpaths)
            slices_sum(slices, finding->metric, *callpath, values);
        finding_examine(finding, &(struct time_series){last - first + 1, bounds, values + first});
    }
}
