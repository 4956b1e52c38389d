#include "analyzer/output/summary.h"

#include "analyzer/findings/names.h"
#include "analyzer/output/post_mortem_text.h"
#include "analyzer/support/text.h"

enum { MAX_FINDINGS = 5, BAR_WIDTH = 40 };

static double share(const struct analysis *analysis, int64_t time)
{
    return 100.0 * (double)time / (double)MAX(analysis->cube.totals[METRIC_TIME], 1);
}

static void append_heading(GString *out, const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    const struct message_counts *messages = &analysis->messages;
    g_autofree char *anchor = text_printable(analysis->anchor);
    g_autofree char *ranks = text_count(trace->processes.count, "rank");
    g_autofree char *threads = text_count(trace->locations.count, "thread");
    g_autofree char *duration = text_duration(trace_duration(trace));
    g_autofree char *events = text_count(trace_event_count(trace), "event");
    g_autofree char *matched = text_count(messages->matched, "message");
    g_autofree char *unmatched = text_number(messages->unmatched_sends + messages->unmatched_receives);
    g_string_append_printf(out, "%s: %s", anchor, ranks);
    if (trace->locations.count > trace->processes.count)
        g_string_append_printf(out, ", %s", threads);
    g_string_append_printf(out, ", %s, %s", duration, events);
    if (messages->unmatched_sends || messages->unmatched_receives)
        g_string_append_printf(out, ", %s matched and %s not", matched, unmatched);
    else if (messages->matched)
        g_string_append_printf(out, ", %s (all matched)", matched);
    g_string_append_c(out, '\n');
}

/* The time of all outermost wait states below a kind of time. */
static int64_t waiting_below(const struct analysis *analysis, enum base_metric kind)
{
    const struct metric *metrics = analysis->catalog->metrics.items;
    int64_t sum = 0;
    for (uint32_t metric = BASE_METRIC_COUNT; metric < analysis->catalog->metrics.count; metric++) {
        if (metrics[metric].declared.unit != PATAN_WAITING)
            continue;
        uint32_t above = metrics[metric].parent;
        while (above != NONE && above != kind && metrics[above].declared.unit != PATAN_WAITING)
            above = metrics[above].parent;
        if (above == kind)
            sum += MIN(analysis->cube.totals[metric], analysis->cube.totals[kind] - sum);
    }
    return sum;
}

static void append_bar(GString *out, const struct analysis *analysis, const char *label, int64_t time)
{
    double percent = share(analysis, time);
    if (percent < 0.05)
        return;
    g_autofree char *duration = text_duration(time);
    g_autofree char *bar = g_strnfill((gsize)(percent * BAR_WIDTH / 100 + 0.5), '#');
    g_string_append_printf(out, "  %-28s %5.1f%% %9s%s%s\n", label, percent, duration, *bar ? "  " : "", bar);
}

static void append_breakdown(GString *out, const struct analysis *analysis)
{
    const int64_t *totals = analysis->cube.totals;
    int64_t waiting = waiting_below(analysis, METRIC_MPI) - waiting_below(analysis, METRIC_MPI_INIT_EXIT);
    g_autofree char *total = text_duration(totals[METRIC_TIME]);
    g_string_append_printf(out, "\nWhere the time went (%s, summed over all %s)\n", total,
                           analysis->trace->locations.count > analysis->trace->processes.count ? "threads" : "ranks");
    append_bar(out, analysis, "Computation", totals[METRIC_COMP]);
    append_bar(out, analysis, "MPI, waiting for other ranks", waiting);
    append_bar(out, analysis, "MPI, not waiting", totals[METRIC_MPI] - totals[METRIC_MPI_INIT_EXIT] - waiting);
    static const enum base_metric others[] = {METRIC_MPI_INIT_EXIT, METRIC_OMP_TIME, METRIC_PTHREAD_TIME,
                                              METRIC_OMP_IDLE_THREADS, METRIC_OVERHEAD};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        append_bar(out, analysis, analysis->catalog->metrics.items[others[i]].declared.name, totals[others[i]]);
}

static void append_finding(GString *out, const struct analysis *analysis, size_t index)
{
    const struct finding *findings = analysis->findings.items, *finding = &findings[index];
    const struct metric *metrics = analysis->catalog->metrics.items;
    g_autofree char *lead = g_strdup_printf("%2zu. ", index + 1);
    g_autofree char *time = text_duration(finding->time);
    g_autofree char *worst = text_duration(finding->worst_time);
    g_autofree char *ranks = text_ranges("rank", finding->ranks.items, finding->ranks.count);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %.1f%% of the run (%s) on %s", metrics[finding->metric].declared.name,
                    share(analysis, finding->time), time, ranks);
    if (finding->ranks.count > 1)
        g_string_append_printf(line, "; most on rank %u (%s)", finding->worst_rank, worst);
    text_append_wrapped(out, lead, line->str, SCREEN_WIDTH);

    g_autofree char *place = name_of_place(analysis->trace, finding->callpath, SCREEN_WIDTH - 4);
    text_append_wrapped(out, "    ", place, SCREEN_WIDTH);

    size_t first = 0;
    while (findings[first].detail != finding->detail)
        first++;
    g_string_printf(line, "Advice as for %zu.", first + 1);
    text_append_wrapped(out, "    ", first < index ? line->str : metrics[finding->detail].declared.advice,
                        SCREEN_WIDTH);
}

GString *summary_render(const struct analysis *analysis)
{
    GString *out = g_string_new(NULL);
    append_heading(out, analysis);
    post_mortem_append_text(out, &analysis->post_mortem, analysis->trace);
    append_breakdown(out, analysis);
    g_string_append(out, analysis->findings.count
                             ? "\nTop findings\n"
                             : "\nNo findings: no wait state or imbalance takes 0.5% of the run.\n");
    for (size_t i = 0; i < MIN(analysis->findings.count, MAX_FINDINGS); i++)
        append_finding(out, analysis, i);
    return out;
}
