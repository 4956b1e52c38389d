#include "analyzer/write/diff/comparison.h"

#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

/* As a cube does that was written before devices were analysed. */
static bool counts_streams_as_threads(const struct result *result)
{
    return result_find_metric(result, "device_time") == NONE;
}

static void describe_run(struct compared_run *run, const struct result *result, const char *name)
{
    const char *times = json_string_value(json_object_get(json_object_get(result->fields, "during"), "argument"));
    g_autofree char *during = times ? g_strdup_printf(" (during %s s)", times) : g_strdup("");
    g_autofree char *marked =
        g_strconcat(name, during, json_object_get(result->fields, "what_if") ? " (predicted)" : "",
                    json_object_get(result->fields, "estimates") ? " (waiting estimated)" : "", NULL);
    *run = (struct compared_run){.result = result, .name = g_utf8_make_valid(marked, -1)};
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    array_each (location, &result->locations) {
        if (!result_is_thread(location) && !(result_is_stream(location) && counts_streams_as_threads(result)))
            continue;
        g_hash_table_add(ranks, GUINT_TO_POINTER(location->rank));
        run->threads++;
    }
    run->ranks = g_hash_table_size(ranks);
}

static const struct result_row *first_row(const struct result *result, uint32_t metric)
{
    size_t low = array_count_leading(row, &result->rows, row->metric < metric);
    return low < result->rows.count && result->rows.items[low].metric == metric ? &result->rows.items[low] : NULL;
}

int64_t *diff_sum(const struct diff *diff, enum side side, const char *metric)
{
    const struct compared_run *run = &diff->runs[side];
    int64_t *sums = g_new0(int64_t, diff->callpaths.count);
    const struct result_row *first = first_row(run->result, result_find_metric(run->result, metric));
    for (const struct result_row *row = first;
         row && row <= array_last(&run->result->rows) && row->metric == first->metric; row++)
        for (size_t i = 0; i < row->count; i++)
            sums[run->shared_callpaths[row->callpath]] += row->cells[i].value;
    return sums;
}

/* The same metric in another result, or NONE. */
static uint32_t find_alike(const struct result *result, const struct result_metric *metric)
{
    uint32_t index = result_find_metric(result, metric->id);
    return index != NONE && g_str_equal(result->metrics.items[index].unit, metric->unit) ? index : NONE;
}

static void add_metrics(struct diff *diff)
{
    const struct result *before = diff->runs[BEFORE].result, *after = diff->runs[AFTER].result;
    g_autofree uint32_t *nearest_kept = g_new(uint32_t, after->metrics.count); /* Itself, or an ancestor. */
    for (uint32_t i = 0; i < after->metrics.count; i++) {
        struct result_metric metric = after->metrics.items[i];
        uint32_t earlier = find_alike(before, &metric);
        nearest_kept[i] = metric.parent = metric.parent == NONE ? NONE : nearest_kept[metric.parent];
        if (earlier == NONE || (!first_row(before, earlier) && !first_row(after, i)))
            continue;
        nearest_kept[i] = diff->metrics.count;
        *array_push(&diff->metrics) = metric;
        g_autofree int64_t *was = diff_sum(diff, BEFORE, metric.id);
        g_autofree int64_t *is = diff_sum(diff, AFTER, metric.id);
        for (uint32_t callpath = 0; callpath < diff->callpaths.count; callpath++)
            if (was[callpath] || is[callpath])
                *array_push(&diff->values) =
                    (struct compared_value){nearest_kept[i], callpath, {was[callpath], is[callpath]}};
    }
}

static void note_lone_metrics(struct diff *diff, enum side side)
{
    enum { MAX_NAMED = 4 };
    const struct result *own = diff->runs[side].result, *other = diff->runs[!side].result;
    g_autoptr(GString) ids = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t i = 0; i < own->metrics.count; i++)
        if (first_row(own, i) && find_alike(other, &own->metrics.items[i]) == NONE && count++ < MAX_NAMED)
            g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", own->metrics.items[i].id);
    if (count > MAX_NAMED)
        g_string_append_printf(ids, " and %u more", count - MAX_NAMED);
    if (count)
        warn(diff->notes, "Measured only %s, and so not compared: %s.", side == BEFORE ? "before" : "after", ids->str);
}

static void note_lone_callpaths(struct diff *diff)
{
    double shares[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++) {
        g_autofree int64_t *times = diff_sum(diff, side, "time");
        int64_t all = 0, shared = 0;
        for (size_t i = 0; i < diff->callpaths.count; i++) {
            all += times[i];
            shared += diff->counterparts.items[i].sites[!side] ? times[i] : 0;
        }
        shares[side] = all ? (double)shared / (double)all : 1;
    }
    if (MAX(shares[BEFORE], shares[AFTER]) < 0.5)
        warn(diff->notes, "Most of the time is in call paths that only one run has. "
                          "Are these the same program, built and recorded in the same way?");
}

static void add_notes(struct diff *diff)
{
    if (diff_shows_means(diff))
        warn(diff->notes,
             "The runs differ in size, so their times are compared as means over each run's threads%s. "
             "--scaling gives the speed-up, and what limits it.",
             diff_has_devices(diff) ? " or devices" : "");
    for (enum side side = BEFORE; side < SIDES; side++) {
        if (json_object_get(diff->runs[side].result->fields, "post_mortem"))
            warn(diff->notes, "%s is of a run that was cut off, so its times cover only a part of the work.",
                 diff->runs[side].name);
        bool has_streams = false;
        array_each (location, &diff->runs[side].result->locations)
            has_streams |= result_is_stream(location);
        if (has_streams && counts_streams_as_threads(diff->runs[side].result))
            warn(diff->notes,
                 "%s counts streams as threads, and waiting for them as computation; make it anew from its trace.",
                 diff->runs[side].name);
        note_lone_metrics(diff, side);
    }
    /* A program may well take other paths at another size. */
    if (!diff_shows_means(diff) || !diff_is_one_program(diff))
        note_lone_callpaths(diff);
}

void diff_make(struct diff *diff, const struct result *const *results, char *const *names)
{
    *diff = (struct diff){.notes = g_ptr_array_new_with_free_func(g_free), .strings = g_string_chunk_new(4096)};
    for (enum side side = BEFORE; side < SIDES; side++)
        describe_run(&diff->runs[side], results[side], names[side]);
    diff_pair_callpaths(diff);
    add_metrics(diff);
    diff_measure(diff);
    diff_pair_findings(diff);
    add_notes(diff);
}

void diff_free(struct diff *diff)
{
    for (enum side side = BEFORE; side < SIDES; side++)
        g_free(diff->runs[side].name);
    diff_free_pairs(diff);
    array_free(&diff->metrics);
    array_free(&diff->values);
    array_free(&diff->overall);
    array_free(&diff->breakdown);
    array_free(&diff->devices);
    array_free(&diff->kernels);
    array_free(&diff->findings);
    g_ptr_array_unref(diff->notes);
    g_string_chunk_free(diff->strings);
}
