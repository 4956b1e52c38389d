#include "analyzer/output/summary.h"

#include <string.h>

#include "analyzer/findings/names.h"
#include "analyzer/output/findings_text.h"
#include "analyzer/output/post_mortem_text.h"
#include "analyzer/support/text.h"
#include "patterns/counter_ratios.h"

enum { BAR_WIDTH = 40 };

static void append_heading(GString *out, const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    const struct message_counts *messages = &analysis->messages;
    g_autofree char *ranks = text_count(trace->processes.count, "rank");
    g_autofree char *threads = text_count(trace->locations.count, "thread");
    g_autofree char *duration = text_duration(trace_duration(trace));
    g_autofree char *events = text_count(trace_event_count(trace), "event");
    g_autofree char *matched = text_count(messages->matched, "message");
    g_autofree char *unmatched = text_number(messages->unmatched_sends + messages->unmatched_receives);
    g_string_append(out, ranks);
    if (trace->locations.count > trace->processes.count)
        g_string_append_printf(out, ", %s", threads);
    g_string_append_printf(out, ", %s, %s", duration, events);
    if (messages->unmatched_sends || messages->unmatched_receives)
        g_string_append_printf(out, ", %s matched and %s not", matched, unmatched);
    else if (messages->matched)
        g_string_append_printf(out, ", %s (all matched)", matched);
    g_string_append_c(out, '\n');
}

static void append_bar(GString *out, const struct analysis *analysis, const char *label, int64_t time)
{
    double percent = 100 * working_phase_share(&analysis->diagnosis.phase, time);
    if (percent < 0.05)
        return;
    g_autofree char *duration = text_duration(time);
    g_autofree char *bar = g_strnfill((gsize)(percent * BAR_WIDTH / 100 + 0.5), '#');
    g_string_append_printf(out, "  %-28s %5.1f%% %9s%s%s\n", label, percent, duration, *bar ? "  " : "", bar);
}

static void append_breakdown(GString *out, const struct analysis *analysis)
{
    const int64_t *totals = analysis->diagnosis.phase.totals;
    g_autofree char *total = text_duration(totals[METRIC_TIME]);
    g_autofree char *outside = text_duration(analysis->cube.totals[METRIC_TIME] - totals[METRIC_TIME]);
    g_string_append_printf(out, "\nWhere the time went (%s over all %s", total,
                           analysis->trace->locations.count > analysis->trace->processes.count ? "threads" : "ranks");
    if (analysis->cube.totals[METRIC_TIME] > totals[METRIC_TIME])
        g_string_append_printf(out, ", apart from %s of start-up and shutdown", outside);
    g_string_append(out, ")\n");
    array_each (part, &analysis->diagnosis.breakdown)
        append_bar(out, analysis, part->name, part->time);
}

static void append_clocks(GString *out, const struct clock_report *clocks)
{
    if (!clocks->corrected)
        return;
    g_autofree char *violations = text_count(clocks->violations, "effect");
    g_autofree char *shift = text_duration(clocks->largest_shift);
    g_string_append_printf(out, "Clocks corrected: %s came before a cause; times moved by up to %s.\n", violations,
                           shift);
}

static void append_efficiency(GString *out, const struct diagnosis *diagnosis)
{
    const struct efficiency *efficiency = &diagnosis->efficiency;
    if (efficiency->is_known && diagnosis->phase.threads > 1) {
        g_string_append_printf(out, "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%%",
                               100 * efficiency->all.parallel, 100 * efficiency->all.load_balance,
                               100 * efficiency->all.communication);
        if (efficiency->is_hybrid)
            g_string_append_printf(out, " = MPI %.0f%% x threads %.0f%%", 100 * efficiency->mpi.parallel,
                                   100 * efficiency->openmp.parallel);
        g_string_append_c(out, '\n');
    }
    g_autoptr(GString) ratios = g_string_new(NULL);
    array_each (ratio, &diagnosis->ratios)
        g_string_append_printf(ratios, "%s%s %.3g", ratios->len ? "; " : "", ratio->definition->name, ratio->value);
    if (ratios->len)
        text_append_wrapped(out, "While computing: ", ratios->str, SCREEN_WIDTH);
}

/* The three with the most overhead, if that is a hundredth of the run. */
static void append_parallel_regions(GString *out, const struct analysis *analysis)
{
    enum { MAX_REGIONS = 3, NAME_COLUMNS = 44 };
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    for (size_t i = 0; i < MIN(diagnosis->parallel_regions.count, MAX_REGIONS); i++) {
        const struct parallel_region *region = &diagnosis->parallel_regions.items[i];
        if (working_phase_share(&diagnosis->phase, parallel_region_overhead(region)) < 0.01)
            break;
        if (i == 0)
            g_string_append_printf(out, "%-*s%12s%12s%12s%12s\n", NAME_COLUMNS + 2,
                                   "Overhead of the parallel region at", "synchronise", "imbalance", "limited",
                                   "manage");
        g_autofree char *name = name_of_caller(analysis->trace, region->callpath);
        g_autofree char *printable = text_printable(strchr(name, '@') ? strchr(name, '@') + 1 : name);
        glong length = MIN(g_utf8_strlen(printable, -1), NAME_COLUMNS);
        *g_utf8_offset_to_pointer(printable, length) = 0;
        g_string_append_printf(out, "  %s%*s", printable, (int)(NAME_COLUMNS - length), "");
        const patan_time classes[] = {region->synchronisation, region->imbalance, region->limited_parallelism,
                                      region->management};
        for (size_t class = 0; class < G_N_ELEMENTS(classes); class ++)
            g_string_append_printf(out, "%11.1f%%", 100 * working_phase_share(&diagnosis->phase, classes[class]));
        g_string_append_c(out, '\n');
    }
}

GString *summary_render(const struct analysis *analysis)
{
    GString *out = g_string_new(NULL);
    append_heading(out, analysis);
    append_clocks(out, &analysis->clocks);
    post_mortem_append_text(out, &analysis->post_mortem, analysis->trace);
    append_breakdown(out, analysis);
    append_efficiency(out, &analysis->diagnosis);
    append_parallel_regions(out, analysis);
    findings_append_text(out, analysis);
    return out;
}
