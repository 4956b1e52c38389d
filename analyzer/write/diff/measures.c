/* The figures of the whole run. One that either run lacks is left out. */
#include "analyzer/write/diff/comparison.h"

static const json_t *field(const struct diff *diff, enum side side, const char *key)
{
    return json_object_get(diff->runs[side].result->fields, key);
}

static void add_field(struct diff *diff, const char *name, bool is_fraction, const char *object, const char *key,
                      const char *key_to_subtract)
{
    struct measure measure = {name, is_fraction, {0}};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const json_t *owner = field(diff, side, object);
        if (!json_object_get(owner, key))
            return;
        measure.values[side] =
            json_number_value(json_object_get(owner, key)) - json_number_value(json_object_get(owner, key_to_subtract));
    }
    *array_push(&diff->overall) = measure;
}

static struct measure measure_metric(const struct diff *diff, uint32_t metric, const char *name)
{
    int64_t sums[SIDES] = {0};
    array_each (value, &diff->values)
        for (enum side side = BEFORE; value->metric == metric && side < SIDES; side++)
            sums[side] += value->values[side];
    return (struct measure){name, false, {(double)sums[BEFORE] / PATAN_SECOND, (double)sums[AFTER] / PATAN_SECOND}};
}

static void add_stored_breakdown(struct diff *diff, enum side side)
{
    const json_t *parts = field(diff, side, "breakdown");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        const char *name = json_string_value(json_object_get(part, "name")) ?: "";
        struct measure *measure = NULL;
        array_each (known, &diff->breakdown)
            if (g_str_equal(known->name, name))
                measure = known;
        if (!measure)
            *(measure = array_push(&diff->breakdown)) = (struct measure){.name = name};
        measure->values[side] += json_number_value(json_object_get(part, "time"));
    }
}

/* For a cube that has nothing but its trees, the kinds of time will do. */
static void add_breakdown_by_metrics(struct diff *diff)
{
    const struct result_metric *metrics = diff->metrics.items;
    for (uint32_t i = 0; i < diff->metrics.count; i++) {
        const char *parent = metrics[i].parent == NONE ? "" : metrics[metrics[i].parent].id;
        if (g_str_equal(parent, "execution") ||
            (g_str_equal(parent, "time") && !g_str_equal(metrics[i].id, "execution")))
            *array_push(&diff->breakdown) = measure_metric(diff, i, metrics[i].name);
    }
}

void diff_measure(struct diff *diff)
{
    /* That is the whole run's, whatever counts. */
    if (!field(diff, BEFORE, "during") && !field(diff, AFTER, "during"))
        add_field(diff, "Run time", false, "run", "duration", NULL);
    add_field(diff, "Without start-up and shutdown", false, "working_phase", "until", "from");
    for (uint32_t i = 0; i < diff->metrics.count; i++)
        if (g_str_equal(diff->metrics.items[i].id, "time") && (diff_shows_means(diff) || !diff->overall.count))
            *array_push(&diff->overall) = measure_metric(diff, i, "Time of all threads together");
    add_field(diff, "Parallel efficiency", true, "efficiency", "parallel", NULL);
    add_field(diff, "Load balance", true, "efficiency", "load_balance", NULL);
    add_field(diff, "Communication efficiency", true, "efficiency", "communication", NULL);
    if (field(diff, BEFORE, "breakdown") && field(diff, AFTER, "breakdown")) {
        add_stored_breakdown(diff, BEFORE);
        add_stored_breakdown(diff, AFTER);
    } else {
        add_breakdown_by_metrics(diff);
    }
}
