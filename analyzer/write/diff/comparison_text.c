/* The comparison on one screen. */
#include <math.h>
#include <string.h>

#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "analyzer/write/diff/comparison.h"

enum { NUMBER_WIDTH = 10, LABEL_WIDTH = SCREEN_WIDTH - 4 * NUMBER_WIDTH - 2, MAX_CALLPATHS = 4 };

/* Beyond the first few, no finding starts below this line. */
enum { MIN_FINDINGS = 2, SCREEN_LINES = 36 };

/* Less than this part of the time is not worth a line. */
static const double SMALLEST_SHARE = 0.001;

/* A label that is too long loses its start: the end of a call path says most. */
static void append_label(GString *out, const char *text)
{
    g_autofree char *label = text_printable(text);
    glong excess = g_utf8_strlen(label, -1) - LABEL_WIDTH;
    if (excess > 0)
        g_string_append_printf(out, "  ...%s", g_utf8_offset_to_pointer(label, excess + (glong)strlen("...")));
    else
        g_string_append_printf(out, "  %s%*s", label, (int)-excess, "");
}

static void append_times(GString *out, double before, double after)
{
    g_autofree char *was = text_seconds(before), *is = text_seconds(after), *size = text_seconds(after - before);
    g_autofree char *change = g_strconcat(*size == '0' ? "" : after < before ? "-" : "+", size, NULL);
    g_string_append_printf(out, " %*s %*s %*s", NUMBER_WIDTH - 1, was, NUMBER_WIDTH - 1, is, NUMBER_WIDTH - 1, change);
    if (before > 0 && after >= 10 * before)
        g_string_append_printf(out, " %*.0fx", NUMBER_WIDTH - 2, after / before);
    else if (before > 0 && *size != '0')
        g_string_append_printf(out, "%+*.1f%%", NUMBER_WIDTH - 1, 100 * (after - before) / before);
}

static void append_measure(GString *out, const struct measure *measure)
{
    double before = measure->values[BEFORE], after = measure->values[AFTER];
    append_label(out, measure->name);
    if (measure->is_fraction)
        g_string_append_printf(out, "%*.1f%%%*.1f%%%+*.1f pt", NUMBER_WIDTH - 1, 100 * before, NUMBER_WIDTH - 1,
                               100 * after, NUMBER_WIDTH - 3, 100 * (after - before));
    else
        append_times(out, before, after);
    g_string_append_c(out, '\n');
}

/* A sum over a run's threads as it is shown. */
static double as_shown(const struct diff *diff, enum side side, double sum)
{
    return diff_shows_means(diff) ? sum / MAX(diff->runs[side].threads, 1) : sum;
}

static void append_run(GString *out, const char *lead, const struct compared_run *run)
{
    g_autofree char *name = text_printable(run->name);
    g_autofree char *ranks = text_count(run->ranks, "rank"), *threads = text_count(run->threads, "thread");
    bool has_threads = run->threads > run->ranks;
    g_string_append_printf(out, "%s%s (%s%s%s", lead, name, ranks, has_threads ? ", " : "", has_threads ? threads : "");
    g_autofree char *devices = text_count(run->result->device_count, "device");
    if (run->result->device_count)
        g_string_append_printf(out, ", %s", devices);
    g_string_append(out, ")\n");
}

static void append_breakdown(GString *out, const struct diff *diff)
{
    double total = 0;
    array_each (part, &diff->breakdown)
        total += as_shown(diff, BEFORE, part->values[BEFORE]) + as_shown(diff, AFTER, part->values[AFTER]);
    if (diff->breakdown.count)
        g_string_append_printf(out, "\nWhere the time went (%s)\n",
                               diff_shows_means(diff) ? "mean of a thread" : "all threads together");
    array_each (part, &diff->breakdown) {
        struct measure shown = *part;
        for (enum side side = BEFORE; side < SIDES; side++)
            shown.values[side] = as_shown(diff, side, part->values[side]);
        if (shown.values[BEFORE] + shown.values[AFTER] >= SMALLEST_SHARE * total)
            append_measure(out, &shown);
    }
}

static struct measure of_devices_as_shown(const struct diff *diff, struct measure sum)
{
    for (enum side side = BEFORE; diff_shows_means(diff) && side < SIDES; side++)
        sum.values[side] /= MAX(diff->runs[side].result->device_count, 1);
    return sum;
}

static double measure_change(const struct measure *measure)
{
    return fabs(measure->values[AFTER] - measure->values[BEFORE]);
}

static void append_devices(GString *out, const struct diff *diff)
{
    g_string_append_printf(out, "\nWhere the devices' time went (%s)\n",
                           diff_shows_means(diff) ? "mean of a device" : "all devices together");
    double total = 0;
    array_each (part, &diff->devices) {
        struct measure shown = of_devices_as_shown(diff, *part);
        total += shown.values[BEFORE];
        append_measure(out, &shown);
    }
    measure_array kernels = {0};
    array_each (kernel, &diff->kernels)
        *array_push(&kernels) = of_devices_as_shown(diff, *kernel);
    array_drop(kernel, &kernels, measure_change(kernel) <= SMALLEST_SHARE * total);
    array_sort(&kernels, measure_change(a) > measure_change(b));
    if (kernels.count)
        g_string_append(out, "\nKernels and copies that changed most\n");
    for (size_t i = 0; i < MIN(kernels.count, MAX_CALLPATHS); i++) {
        g_autofree char *name = text_short_name(kernels.items[i].name);
        kernels.items[i].name = name;
        append_measure(out, &kernels.items[i]);
    }
    array_free(&kernels);
}

/* As many of the last names as fit. */
static char *name_callpath(const struct diff *diff, uint32_t callpath, const char *suffix)
{
    const struct result_callpath *callpaths = diff->callpaths.items;
    GString *path = g_string_new(suffix);
    for (uint32_t node = callpath; node != NONE; node = callpaths[node].parent) {
        g_autofree char *name = text_short_name(callpaths[node].name);
        if (node != callpath && path->len + strlen(name) + strlen("... >  > ") > LABEL_WIDTH) {
            g_string_prepend(path, path->len + strlen("... > ") <= LABEL_WIDTH ? "... > " : "");
            break;
        }
        g_string_prepend(g_string_prepend(path, node == callpath ? "" : " > "), name);
    }
    return g_string_free(path, FALSE);
}

struct change {
    uint32_t callpath;
    double times[SIDES];
};

static double change_size(const struct change *change)
{
    return change->times[AFTER] - change->times[BEFORE];
}

static void append_change(GString *out, const struct diff *diff, const struct change *change)
{
    const uint32_t *sites = diff->counterparts.items[change->callpath].sites;
    g_autofree char *name = name_callpath(diff, change->callpath,
                                          !sites[BEFORE]  ? " (new)"
                                          : !sites[AFTER] ? " (gone)"
                                                          : "");
    append_measure(out, &(struct measure){name, false, {change->times[BEFORE], change->times[AFTER]}});
}

/* MPI_Init and MPI_Finalize vary from run to run by more than a short program changes, so they are left out. */
static void append_callpaths(GString *out, const struct diff *diff)
{
    g_autofree int64_t *before = diff_sum(diff, BEFORE, "time");
    g_autofree int64_t *after = diff_sum(diff, AFTER, "time");
    g_autofree int64_t *start_before = diff_sum(diff, BEFORE, "mpi_init_exit");
    g_autofree int64_t *start_after = diff_sum(diff, AFTER, "mpi_init_exit");
    ARRAY(struct change) changes = {0};
    double total = 0;
    for (uint32_t i = 0; i < diff->callpaths.count; i++) {
        if (start_before[i] || start_after[i])
            continue;
        *array_push(&changes) = (struct change){i,
                                                {as_shown(diff, BEFORE, (double)before[i] / PATAN_SECOND),
                                                 as_shown(diff, AFTER, (double)after[i] / PATAN_SECOND)}};
        total += array_last(&changes)->times[BEFORE];
    }
    array_sort(&changes, fabs(change_size(a)) > fabs(change_size(b)));
    size_t start = out->len;
    for (int sign = -1; sign <= 1; sign += 2) {
        int shown = 0;
        array_each (change, &changes) {
            if (sign * change_size(change) <= SMALLEST_SHARE * total || shown == MAX_CALLPATHS)
                continue;
            if (!shown++)
                g_string_append_printf(out, "\nCall paths that take %s time (without their callees)\n",
                                       sign < 0 ? "less" : "more");
            append_change(out, diff, change);
        }
    }
    if (out->len == start && total > 0)
        g_string_append_printf(out, "\nNo call path%s changed by more than %g%% of the time.\n",
                               diff_has_devices(diff) ? " of a thread" : "", 100 * SMALLEST_SHARE);
    array_free(&changes);
}

static double finding_percent(const struct compared_finding *pair, enum side side)
{
    return 100 * json_number_value(json_object_get(pair->findings[side], "share"));
}

static size_t count_lines(const GString *text)
{
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    return g_strv_length(lines) - 1;
}

static void append_findings(GString *out, const struct diff *diff)
{
    size_t count = diff->findings.count;
    g_autofree struct compared_finding *pairs = g_memdup2(diff->findings.items, count * sizeof *pairs);
    sort_stable(pairs, count,
                fmax(finding_percent(a, BEFORE), finding_percent(a, AFTER)) >
                    fmax(finding_percent(b, BEFORE), finding_percent(b, AFTER)));
    g_string_append(out, count ? "\nFindings\n" : "\nNeither run has findings.\n");
    size_t i = 0;
    for (; i < count && (i < MIN_FINDINGS || count_lines(out) < SCREEN_LINES); i++) {
        const json_t *before = pairs[i].findings[BEFORE], *after = pairs[i].findings[AFTER];
        g_autoptr(GString) text = g_string_new(json_string_value(json_object_get(after ?: before, "text")));
        if (before && after && !json_object_get(after, "memory"))
            g_string_append_printf(text, " It cost %.1f%% of the time, and now %.1f%%.",
                                   finding_percent(&pairs[i], BEFORE), finding_percent(&pairs[i], AFTER));
        text_append_wrapped(out, !after ? "  Gone:  " : !before ? "  New:   " : "  Stays: ", text->str, SCREEN_WIDTH);
    }
    if (i < count)
        g_string_append_printf(out, "... and %zu more in the report (-o comparison.html)\n", count - i);
}

GString *diff_text(const struct diff *diff)
{
    GString *out = g_string_new(NULL);
    append_run(out, "Before: ", &diff->runs[BEFORE]);
    append_run(out, "After:  ", &diff->runs[AFTER]);
    for (guint i = 0; i < diff->notes->len; i++)
        text_append_wrapped(out, "Note:   ", diff->notes->pdata[i], SCREEN_WIDTH);
    g_string_append_printf(out, "%*s%*s%*s\n", 2 + LABEL_WIDTH + NUMBER_WIDTH, "before", NUMBER_WIDTH, "after",
                           NUMBER_WIDTH, "change");
    array_each (measure, &diff->overall)
        append_measure(out, measure);
    append_breakdown(out, diff);
    if (diff_has_devices(diff))
        append_devices(out, diff);
    append_callpaths(out, diff);
    if (diff->has_findings)
        append_findings(out, diff);
    return out;
}
