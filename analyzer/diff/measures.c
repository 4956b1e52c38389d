/* The figures of the whole run. One that either run lacks is left out. */
#include "analyzer/diff/comparison.h"

static const json_t *field(const struct comparison *comparison, enum side side, const char *key)
{
    return json_object_get(comparison->runs[side].result->fields, key);
}

static void add_field(struct comparison *comparison, const char *name, bool is_fraction, const char *object,
                      const char *key, const char *key_to_subtract)
{
    struct measure measure = {name, is_fraction, {0}};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const json_t *owner = field(comparison, side, object);
        if (!json_object_get(owner, key))
            return;
        measure.values[side] =
            json_number_value(json_object_get(owner, key)) - json_number_value(json_object_get(owner, key_to_subtract));
    }
    *array_push(&comparison->overall) = measure;
}

static struct measure measure_metric(const struct comparison *comparison, uint32_t metric, const char *name)
{
    int64_t sums[SIDES] = {0};
    array_each (value, &comparison->values)
        for (enum side side = BEFORE; value->metric == metric && side < SIDES; side++)
            sums[side] += value->values[side];
    return (struct measure){name, false, {(double)sums[BEFORE] / PATAN_SECOND, (double)sums[AFTER] / PATAN_SECOND}};
}

static void add_stored_breakdown(struct comparison *comparison, enum side side)
{
    const json_t *parts = field(comparison, side, "breakdown");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        const char *name = json_string_value(json_object_get(part, "name")) ?: "";
        struct measure *measure = NULL;
        array_each (known, &comparison->breakdown)
            if (g_str_equal(known->name, name))
                measure = known;
        if (!measure)
            *(measure = array_push(&comparison->breakdown)) = (struct measure){.name = name};
        measure->values[side] += json_number_value(json_object_get(part, "time"));
    }
}

/* For a cube that has nothing but its trees, the kinds of time will do. */
static void add_breakdown_by_metrics(struct comparison *comparison)
{
    const struct result_metric *metrics = comparison->metrics.items;
    for (uint32_t i = 0; i < comparison->metrics.count; i++) {
        const char *parent = metrics[i].parent == NONE ? "" : metrics[metrics[i].parent].id;
        if (g_str_equal(parent, "execution") ||
            (g_str_equal(parent, "time") && !g_str_equal(metrics[i].id, "execution")))
            *array_push(&comparison->breakdown) = measure_metric(comparison, i, metrics[i].name);
    }
}

void comparison_measure(struct comparison *comparison)
{
    add_field(comparison, "Run time", false, "run", "duration", NULL);
    add_field(comparison, "Without start-up and shutdown", false, "working_phase", "until", "from");
    for (uint32_t i = 0; i < comparison->metrics.count; i++)
        if (g_str_equal(comparison->metrics.items[i].id, "time") &&
            (comparison_shows_means(comparison) || !comparison->overall.count))
            *array_push(&comparison->overall) = measure_metric(comparison, i, "Time of all threads together");
    add_field(comparison, "Parallel efficiency", true, "efficiency", "parallel", NULL);
    add_field(comparison, "Load balance", true, "efficiency", "load_balance", NULL);
    add_field(comparison, "Communication efficiency", true, "efficiency", "communication", NULL);
    if (field(comparison, BEFORE, "breakdown") && field(comparison, AFTER, "breakdown")) {
        add_stored_breakdown(comparison, BEFORE);
        add_stored_breakdown(comparison, AFTER);
    } else {
        add_breakdown_by_metrics(comparison);
    }
}
