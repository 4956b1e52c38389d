#include <string.h>

#include "analyzer/analysis/summary/summary.h"

#include "analyzer/support/text.h"

enum { BAR_WIDTH = 40 };

static size_t count_threads(const struct trace *trace)
{
    size_t count = 0;
    array_each (process, &trace->processes)
        count += process->thread_count;
    return count;
}

static void append_heading(GString *out, const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    const struct message_counts *messages = &analysis->messages;
    g_autofree char *ranks = text_count(trace->processes.count, "rank");
    g_autofree char *threads = text_count(count_threads(trace), "thread");
    g_autofree char *devices = text_count(analysis->diagnosis.devices.devices.count, "device");
    g_autofree char *duration = text_duration(trace_duration(trace) + trace_silence(trace));
    g_autofree char *events = text_count(trace_event_count(trace), "event");
    g_autofree char *matched = text_count(messages->matched, "message");
    g_autofree char *unmatched = text_number(messages->unmatched_sends + messages->unmatched_receives);
    g_string_append(out, ranks);
    if (count_threads(trace) > trace->processes.count)
        g_string_append_printf(out, ", %s", threads);
    if (analysis->diagnosis.devices.devices.count)
        g_string_append_printf(out, ", %s", devices);
    g_string_append_printf(out, ", %s, %s", duration, events);
    if (messages->unmatched_sends || messages->unmatched_receives)
        g_string_append_printf(out, ", %s matched and %s not", matched, unmatched);
    else if (messages->matched)
        g_string_append_printf(out, ", %s %s", matched,
                               trace_is_estimated(trace) ? "matched in the stretches" : "(all matched)");
    g_string_append_c(out, '\n');
}

static void append_memory(GString *out, const struct trace *trace)
{
    const struct process *highest = trace->processes.items;
    double sum = 0;
    uint32_t known = 0;
    array_each (process, &trace->processes) {
        highest = process->peak_memory > highest->peak_memory ? process : highest;
        sum += (double)process->peak_memory;
        known += process->peak_memory > 0;
    }
    if (!known)
        return;
    g_autofree char *most = text_bytes((double)highest->peak_memory), *mean = text_bytes(sum / known);
    g_string_append_printf(out, "Peak memory %s", most);
    if (trace->processes.count > 1)
        g_string_append_printf(out, " on rank %td, and %s a rank on average", highest - trace->processes.items, mean);
    g_string_append_c(out, '\n');
}

static void append_what_if(GString *out, const struct analysis *analysis)
{
    const struct what_if *what_if = &analysis->what_if;
    if (!what_if->changes)
        return;
    patan_time predicted = analysis->diagnosis.phase.duration, gain = what_if->prediction.gain;
    g_autofree char *changes = g_strjoinv(", ", (char **)what_if->changes), *difference = text_duration(ABS(gain));
    g_autofree char *after = text_duration(predicted), *before = text_duration(predicted + gain);
    g_autofree char *text = g_strdup_printf("PREDICTED, not measured: all that follows is the run as it would be with "
                                            "%s. It would take %s in place of %s, which is %s %s%s%s.",
                                            changes, after, before, difference, gain < 0 ? "more" : "less",
                                            what_if->prediction.lacks_cores ? " and all that its cores allow" : "",
                                            what_if->prediction.keeps_order ? ", " IF_ORDER_IS_KEPT : "");
    text_append_wrapped(out, "", text, SCREEN_WIDTH);
}

static void append_estimates(GString *out, const struct trace *trace)
{
    if (!trace_is_estimated(trace))
        return;
    g_autofree char *text = g_strdup_printf(
        "Recorded under a budget: %.2g%% of the run call by call, and the rest as sums. Time, visits, bytes and load "
        "balance are %s. Waiting, its causes and all savings are ESTIMATES.",
        MIN(100 * trace->kept_part, 99),
        during_is_all(trace) ? "of the whole run" : "measured, but a sum that --during cuts is divided in proportion");
    text_append_wrapped(out, "", text, SCREEN_WIDTH);
}

static void append_during(GString *out, const struct trace *trace)
{
    if (during_is_all(trace))
        return;
    struct stretch counted = during_extent(trace);
    g_autofree char *length = text_duration(counted.until - counted.from);
    g_autofree char *text =
        g_strdup_printf("Only the %s from %.9g s to %.9g s count: they are \"the run\" in all that follows.", length,
                        (double)counted.from / PATAN_SECOND, (double)counted.until / PATAN_SECOND);
    text_append_wrapped(out, "", text, SCREEN_WIDTH);
}

static void append_bar(GString *out, const struct analysis *analysis, const struct breakdown_part *part)
{
    double percent = 100 * working_phase_share(&analysis->diagnosis.phase, part->time);
    if (percent < 0.05)
        return;
    g_autofree char *duration = text_duration(part->time);
    g_autofree char *bar = g_strnfill((gsize)(percent * BAR_WIDTH / 100 + 0.5), '#');
    g_string_append_printf(out, "  %-28s %5.1f%% %9s%s%s", part->name, percent, duration, *bar ? "  " : "", bar);
    if (part->uncertainty)
        g_string_append_printf(out, "  (estimate, +-%.1f%%)",
                               MAX(100 * working_phase_share(&analysis->diagnosis.phase, part->uncertainty), 0.1));
    g_string_append_c(out, '\n');
}

static void append_breakdown(GString *out, const struct analysis *analysis)
{
    const int64_t *totals = analysis->diagnosis.phase.totals;
    g_autofree char *total = text_duration(totals[METRIC_TIME]);
    g_autofree char *outside = text_duration(analysis->diagnosis.phase.left_out);
    g_string_append_printf(out, "\nWhere the time went (%s over all %s", total,
                           count_threads(analysis->trace) > analysis->trace->processes.count ? "threads" : "ranks");
    if (analysis->diagnosis.phase.left_out > 0)
        g_string_append_printf(out, ", apart from %s of start-up and shutdown", outside);
    g_string_append(out, ")\n");
    array_each (part, &analysis->diagnosis.breakdown)
        append_bar(out, analysis, part);
    double in_calls =
        100 * working_phase_share(&analysis->diagnosis.phase,
                                  MAX(totals[METRIC_CORE_WAIT] - analysis->diagnosis.phase.without_core, 0));
    if (in_calls >= 1)
        g_string_append_printf(out, "  Inside MPI and other calls, threads had no core for %.1f%% of the run.\n",
                               in_calls);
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

/* A thread that waits for its device has not lost that time, so only what MPI costs is held against the host. */
static void append_mpi_efficiency(GString *out, const struct efficiency *efficiency)
{
    if (efficiency->is_known)
        g_string_append_printf(out, "MPI efficiency %.0f%% = load balance %.0f%% x communication %.0f%%\n",
                               100 * efficiency->mpi.parallel, 100 * efficiency->mpi.load_balance,
                               100 * efficiency->mpi.communication);
}

static void append_host_efficiency(GString *out, const struct diagnosis *diagnosis, bool is_estimated)
{
    const struct efficiency *efficiency = &diagnosis->efficiency;
    if (efficiency->is_known && efficiency->running && efficiency->running < 0.995)
        g_string_append_printf(out, "Efficiency %.0f%% = parallel efficiency %.0f%% x running on a CPU%s %.0f%%\n",
                               100 * efficiency_overall(efficiency), 100 * efficiency->all.parallel,
                               diagnosis->phase.totals[METRIC_FILE_IO] > diagnosis->phase.totals[METRIC_COMP] / 200
                                   ? " outside file calls"
                                   : "",
                               100 * efficiency->running);
    if (efficiency->is_known && diagnosis->phase.threads > 1) {
        g_string_append_printf(out, "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%%",
                               100 * efficiency->all.parallel, 100 * efficiency->all.load_balance,
                               100 * efficiency->all.communication);
        if (efficiency->is_hybrid)
            g_string_append_printf(out, " = MPI %.0f%% x threads %.0f%%", 100 * efficiency->mpi.parallel,
                                   100 * efficiency->openmp.parallel);
        g_string_append_c(out, '\n');
        if (efficiency->all.communication < 0.995 && diagnosis->phase.totals[METRIC_MPI])
            g_string_append_printf(out, "Communication %.0f%% = serialisation %.0f%% x transfer %.0f%%%s\n",
                                   100 * efficiency->all.communication, 100 * efficiency->all.serialisation,
                                   100 * efficiency->all.transfer, is_estimated ? " (both estimates)" : "");
    }
}

static void append_ratios(GString *out, const struct diagnosis *diagnosis)
{
    g_autoptr(GString) ratios = g_string_new(NULL);
    array_each (ratio, &diagnosis->ratios)
        g_string_append_printf(ratios, "%s%s %.3g", ratios->len ? "; " : "", ratio->definition->name, ratio->value);
    if (ratios->len)
        text_append_wrapped(out, "While computing: ", ratios->str, SCREEN_WIDTH);
}

static void append_offset_hint(GString *out)
{
    if (strstr(out->str, "+0x"))
        text_append_wrapped(out, "",
                            "Names with +0x are places that need debug information. Compile with -g, install the "
                            "program's debug package, or give tracerec an unstripped copy with --symbol-path.",
                            SCREEN_WIDTH);
}

GString *summary_render(const struct analysis *analysis)
{
    GString *out = g_string_new(NULL);
    append_heading(out, analysis);
    append_memory(out, analysis->trace);
    append_estimates(out, analysis->trace);
    append_during(out, analysis->trace);
    append_what_if(out, analysis);
    g_autofree char *only =
        analysis->region ? g_strdup_printf("Only `%s` counts: it is \"the run\" in all that follows.", analysis->region)
                         : NULL;
    if (only)
        text_append_wrapped(out, "", only, SCREEN_WIDTH);
    append_clocks(out, &analysis->clocks);
    post_mortem_append_text(out, &analysis->post_mortem, analysis->trace);
    append_breakdown(out, analysis);
    if (!analysis->diagnosis.devices.devices.count)
        append_host_efficiency(out, &analysis->diagnosis, trace_is_estimated(analysis->trace));
    else if (analysis->trace->processes.count > 1)
        append_mpi_efficiency(out, &analysis->diagnosis.efficiency);
    append_ratios(out, &analysis->diagnosis);
    device_tables_append(out, analysis);
    region_tables_append(out, analysis);
    findings_append_text(out, analysis);
    append_offset_hint(out);
    return out;
}
