/* The figures of the whole run. One that either run lacks is left out. */
#include <math.h>

#include "analyzer/support/sort.h"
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

/* Where a run has devices, its threads do not lose the time in which they wait for them. */
static void add_efficiencies(struct diff *diff)
{
    if (!diff_has_devices(diff)) {
        add_field(diff, "Parallel efficiency", true, "efficiency", "parallel", NULL);
        add_field(diff, "Load balance", true, "efficiency", "load_balance", NULL);
        add_field(diff, "Communication efficiency", true, "efficiency", "communication", NULL);
        return;
    }
    const json_t *before = json_object_get(json_object_get(field(diff, BEFORE, "efficiency"), "mpi"), "parallel");
    const json_t *after = json_object_get(json_object_get(field(diff, AFTER, "efficiency"), "mpi"), "parallel");
    if (before && after && MAX(diff->runs[BEFORE].ranks, diff->runs[AFTER].ranks) > 1)
        *array_push(&diff->overall) =
            (struct measure){"MPI efficiency", true, {json_number_value(before), json_number_value(after)}};
    add_field(diff, "Device efficiency", true, "device_efficiency", "parallel", NULL);
    if (MAX(diff->runs[BEFORE].result->device_count, diff->runs[AFTER].result->device_count) > 1)
        add_field(diff, "Load balance of the devices", true, "device_efficiency", "load_balance", NULL);
}

static void add_device_part(struct diff *diff, const char *name, const char *key)
{
    struct measure measure = {.name = name};
    for (enum side side = BEFORE; side < SIDES; side++)
        for (size_t i = 0; i < diff->runs[side].result->device_count; i++)
            measure.values[side] +=
                json_number_value(json_object_get(json_array_get(field(diff, side, "devices"), i), key));
    *array_push(&diff->devices) = measure;
}

/* By name, so that a kernel stays the same one if another call launches it. It includes the regions inside it. */
static void add_kernels(struct diff *diff)
{
    g_autofree int64_t *before = diff_sum(diff, BEFORE, "device_time");
    g_autofree int64_t *after = diff_sum(diff, AFTER, "device_time");
    g_autofree const char **kernel_of = g_new0(const char *, diff->callpaths.count);
    struct id_map index_by_name = {0};
    for (uint32_t i = 0; i < diff->callpaths.count; i++) {
        const struct result_callpath *callpath = &diff->callpaths.items[i];
        kernel_of[i] = callpath->parent == NONE ? NULL : kernel_of[callpath->parent];
        if (!before[i] && !after[i])
            continue;
        kernel_of[i] = kernel_of[i] ?: g_string_chunk_insert_const(diff->strings, callpath->name);
        struct measure *kernel =
            array_find_or_add(&diff->kernels, &index_by_name, (uintptr_t)kernel_of[i], .name = kernel_of[i]);
        kernel->values[BEFORE] += (double)before[i] / PATAN_SECOND;
        kernel->values[AFTER] += (double)after[i] / PATAN_SECOND;
    }
    id_map_free(&index_by_name);
    array_sort(&diff->kernels, fabs(a->values[AFTER] - a->values[BEFORE]) > fabs(b->values[AFTER] - b->values[BEFORE]));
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
    add_efficiencies(diff);
    if (diff_has_devices(diff)) {
        add_device_part(diff, "Kernels", "kernels");
        add_device_part(diff, "Copies alone", "copies");
        add_device_part(diff, "Idle", "idle");
        add_kernels(diff);
    }
    if (field(diff, BEFORE, "breakdown") && field(diff, AFTER, "breakdown")) {
        add_stored_breakdown(diff, BEFORE);
        add_stored_breakdown(diff, AFTER);
    } else {
        add_breakdown_by_metrics(diff);
    }
}
