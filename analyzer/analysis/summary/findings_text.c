
#include "analyzer/analysis/summary/summary.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

/* What is left of a screen after the summary's other parts. */
enum { MAX_FINDINGS = 5, MAX_LINES = 24 };

static char *name_of_location(const struct trace *trace, uint32_t location)
{
    bool has_threads = trace->processes.items[trace->locations.items[location].info.rank].location_count > 1;
    return name_of_locations(trace, &location, 1, has_threads);
}

static void append_instance(GString *out, const struct trace *trace, const struct instance *wait)
{
    g_autofree char *when = text_duration(MAX(wait->from, 0));
    g_autofree char *length = text_duration(wait->until - wait->from);
    g_autofree char *waiter = name_of_location(trace, wait->location);
    g_autofree char *cause = wait->cause_location == NONE ? NULL : name_of_location(trace, wait->cause_location);
    g_autofree char *call = name_with_source(trace, wait->callpath);
    g_autofree char *line = g_strdup_printf("Worst: at %s, %s waited %s%s%s in %s.", when, waiter, length,
                                            cause ? " for " : "", cause ?: "", call);
    text_append_wrapped(out, "    ", line, SCREEN_WIDTH);
}

static void append_finding(GString *out, const struct analysis *analysis, size_t index)
{
    const struct finding *findings = analysis->diagnosis.findings.items, *finding = &findings[index];
    g_autofree char *lead = g_strdup_printf("%2zu. ", index + 1);
    g_autofree char *place = name_of_place(analysis->trace, finding->callpath, SCREEN_WIDTH - strlen("    Where: "));
    text_append_wrapped(out, lead, finding->text, SCREEN_WIDTH);
    text_append_wrapped(out, "    Where: ", place, SCREEN_WIDTH);
    if (finding->worst.location != NONE)
        append_instance(out, analysis->trace, &finding->worst);
    size_t first = 0;
    while (findings[first].advice != finding->advice)
        first++;
    g_autofree char *reference = g_strdup_printf("As for %zu.", first + 1);
    text_append_wrapped(out, "    Try:   ", first < index ? reference : finding->advice, SCREEN_WIDTH);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

void findings_append_text(GString *out, const struct analysis *analysis)
{
    size_t count = analysis->diagnosis.findings.count, shown = 0;
    if (!count) {
        g_string_append_printf(out, "\nNo findings: %snothing that patan looks for costs %d%% of the run.\n",
                               analysis->warnings->len ? "" : "the run is healthy, in that ", SMALLEST_GAIN_PERCENT);
        return;
    }
    g_string_append(out, "\nFindings, by what fixing them would gain\n");
    for (size_t start = out->len; shown < MIN(count, MAX_FINDINGS); shown++) {
        size_t before = out->len;
        append_finding(out, analysis, shown);
        if (shown && count_lines(out->str + start) > MAX_LINES) {
            g_string_truncate(out, before);
            break;
        }
    }
    if (shown < count)
        g_string_append_printf(out, "... and %zu more in the cube (-o cube.json)\n", count - shown);
}
