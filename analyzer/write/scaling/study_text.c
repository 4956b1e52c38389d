/* The study in the terminal. */
#include <string.h>

#include "analyzer/support/text.h"
#include "analyzer/write/scaling/study.h"

enum { LABEL_WIDTH = 32, CELL_WIDTH = 9, MOST_COLUMNS = (SCREEN_WIDTH - LABEL_WIDTH) / CELL_WIDTH };
enum { MOST_LIMITS = 5, MOST_WAITS = 2, PATH_WIDTH = SCREEN_WIDTH - 12 };

/* Takes over the text. */
static void append_cell(GString *out, char *text)
{
    g_string_append_printf(out, " %*s", CELL_WIDTH - 1, text);
    g_free(text);
}

static void append_label(GString *out, int depth, const char *label)
{
    g_string_append_printf(out, "\n%*s%-*s", 2 * depth, "", LABEL_WIDTH - 2 * depth, label);
}

static void append_table(GString *out, const struct study *study, const struct sized_run *first,
                         const struct sized_run *end)
{
    append_label(out, 0, study->counts_devices ? "Devices" : "Cores");
    for (const struct sized_run *run = first; run < end; run++)
        append_cell(out, text_number(run->size));
    bool shows_ranks = false;
    array_each (run, &study->runs)
        shows_ranks |= run->size != run->ranks;
    if (shows_ranks)
        append_label(out, 0, "Ranks");
    for (const struct sized_run *run = first; shows_ranks && run < end; run++)
        append_cell(out, text_number(run->ranks));
    append_label(out, 0, "Time without start-up, shutdown");
    for (const struct sized_run *run = first; run < end; run++)
        append_cell(out, text_seconds(run->duration));
    append_label(out, 0, study->scaling == SCALING_WEAK ? "Scaled speed-up" : "Speed-up");
    for (const struct sized_run *run = first; run < end; run++)
        append_cell(out, g_strdup_printf("%.2f", study_scaled_speedup(study, run)));
    for (const struct factor *factor = study->factors; factor->key; factor++) {
        if (!factor_is_shown(factor, study))
            continue;
        append_label(out, factor->depth, factor->name);
        for (const struct sized_run *run = first; run < end; run++) {
            const json_t *value = factor_value(factor, run);
            append_cell(out, value ? g_strdup_printf("%.1f%%", 100 * json_number_value(value)) : g_strdup("-"));
        }
    }
    g_string_append_c(out, '\n');
}

/* As many of the last names as fit, and the line of the call. */
static char *name_callpath(const struct study *study, uint32_t callpath)
{
    const struct result_callpath *callpaths = study->callpaths.items;
    g_autoptr(GString) path = g_string_new(NULL);
    if (callpaths[callpath].file && callpaths[callpath].line) {
        g_autofree char *file = g_path_get_basename(callpaths[callpath].file);
        g_string_printf(path, " (%s:%u)", file, callpaths[callpath].line);
    }
    for (uint32_t node = callpath; node != NONE; node = callpaths[node].parent) {
        g_autofree char *name = text_short_name(callpaths[node].name);
        if (node != callpath && path->len + strlen(name) + strlen(" > ") > PATH_WIDTH) {
            g_string_prepend(path, "... > ");
            break;
        }
        g_string_prepend(g_string_prepend(path, node == callpath ? "" : " > "), name);
    }
    return text_printable(path->str);
}

/* The times stand below the table's columns. */
static void append_limits(GString *out, const struct study *study, const limit_array *limits, size_t most,
                          const char *label)
{
    for (size_t i = 0; i < MIN(limits->count, most); i++) {
        const struct limit *limit = &limits->items[i];
        g_autofree char *name = name_callpath(study, limit->callpath), *loss = text_seconds(limit->loss);
        g_string_append_printf(out, "%2zu. %s\n    Loses %s", i + 1, name, loss);
        if (limit->cause)
            g_string_append_printf(out, " (%s)", limit->cause);
        g_string_append_printf(out, ". Its time %s.", limit->growth);
        for (size_t run = 0; run < study->runs.count; run++) {
            if (run % MOST_COLUMNS == 0)
                append_label(out, 2, run ? "" : label);
            append_cell(out, text_seconds(limit->times[run]));
        }
        g_string_append_c(out, '\n');
    }
    if (limits->count > most)
        g_string_append_printf(out, "... and %zu more in the report (-o scaling.html)\n", limits->count - most);
}

static void append_callpaths(GString *out, const struct study *study)
{
    g_autofree char *size = text_count(study->largest->size, study_unit(study)),
                    *loss = text_seconds(study_loss(study));
    g_autofree char *duration = text_seconds(study->largest->duration);
    g_string_append_printf(out, "\nOn %s the run takes %s, which is %s %s than with perfect scaling.\n", size, duration,
                           loss, study_loss(study) < 0 ? "less" : "more");
    if (study->limits.count)
        g_string_append(out, "Call paths that stop the scaling (without their callees)\n");
    else
        g_string_append(out, "No single call path loses 1% of that run.\n");
    append_limits(out, study, &study->limits, MOST_LIMITS,
                  study->follows_critical_path ? "Time on the critical path" : "Mean time of a thread");
    if (study->waits.count)
        g_string_append(out, "\nWhere threads wait as a result\n");
    append_limits(out, study, &study->waits, MOST_WAITS, "Mean waiting of a thread");
}

GString *study_text(const struct study *study)
{
    GString *out = g_string_new(NULL);
    array_each (run, &study->runs) {
        g_autofree char *name = text_printable(run->name), *ranks = text_count(run->ranks, "rank");
        g_autofree char *threads = text_count(run->cores, "thread"), *nodes = text_count(run->nodes, "node");
        bool has_threads = run->cores > run->ranks;
        g_autofree char *devices = text_count(run->devices, "device");
        g_string_append_printf(out, "%s: %s%s%s%s%s on %s\n", name, ranks, has_threads ? ", " : "",
                               has_threads ? threads : "", run->devices ? ", " : "", run->devices ? devices : "",
                               nodes);
    }
    text_append_wrapped(out, "", study->assumption, SCREEN_WIDTH);
    for (guint i = 0; i < study->notes->len; i++)
        text_append_wrapped(out, "Note: ", study->notes->pdata[i], SCREEN_WIDTH);
    for (size_t first = 0; first < study->runs.count; first += MOST_COLUMNS)
        append_table(out, study, study->runs.items + first,
                     study->runs.items + MIN(first + MOST_COLUMNS, study->runs.count));
    g_string_append_c(out, '\n');
    text_append_wrapped(out, "", study->verdict, SCREEN_WIDTH);
    append_callpaths(out, study);
    return out;
}
