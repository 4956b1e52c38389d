
#include "analyzer/analysis/summary/summary.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

/* What is left of a screen after the summary's other parts. */
enum { MAX_FINDINGS = 5, MAX_LINES = 24 };

static char *name_of_location(const struct trace *trace, uint32_t location)
{
    bool has_threads = trace->processes.items[trace->locations.items[location].info.rank].thread_count > 1;
    const struct location *own = &trace->locations.items[location];
    g_autofree char *name = name_of_locations(trace, &location, 1, has_threads);
    return location_is_stream(own) && g_str_has_prefix(name, "rank") ? g_strconcat("the device of ", name, NULL)
                                                                     : g_steal_pointer(&name);
}

static void append_instance(GString *out, const struct trace *trace, const struct instance *wait)
{
    g_autofree char *when = text_duration(MAX(wait->from, 0));
    g_autofree char *length = text_duration(wait->until - wait->from);
    g_autofree char *waiter = name_of_location(trace, wait->location);
    g_autofree char *cause = wait->cause_location == NONE ? NULL : name_of_location(trace, wait->cause_location);
    g_autofree char *call = name_with_source(trace, wait->callpath);
    g_autofree char *line =
        g_strdup_printf("Worst%s: at %s, %s waited %s%s%s in %s.", trace_is_estimated(trace) ? " seen" : "", when,
                        waiter, length, cause ? " for " : "", cause ?: "", call);
    text_append_wrapped(out, "    ", line, SCREEN_WIDTH);
}

static void append_finding(GString *out, const struct analysis *analysis, size_t index)
{
    const struct finding *findings = analysis->diagnosis.findings.items, *finding = &findings[index];
    g_autofree char *lead = g_strdup_printf("%2zu. ", index + 1);
    g_autofree char *place = name_of_place(analysis->trace, finding->callpath, SCREEN_WIDTH - strlen("    Where: "));
    text_append_wrapped(out, lead, finding->text, SCREEN_WIDTH);
    if (finding->kind != FINDING_MEMORY)
        text_append_wrapped(out, "    Where: ", place, SCREEN_WIDTH);
    if (finding->worst.location != NONE)
        append_instance(out, analysis->trace, &finding->worst);
    size_t first = 0;
    while (findings[first].advice != finding->advice)
        first++;
    g_autofree char *reference = g_strdup_printf("As for %zu.", first + 1);
    text_append_wrapped(out, "    Try:   ", first < index ? reference : finding->advice, SCREEN_WIDTH);
    g_autofree char *times = text_time_range(analysis->during.from, analysis->during.until);
    if (finding->changes)
        g_string_append(out, "    See:  ");
    if (finding->changes && !during_is_all(analysis->trace))
        g_string_append_printf(out, " --during %s", times);
    for (char **change = finding->changes; change && *change; change++) {
        int keyword = (int)strcspn(*change, "=") + 1;
        g_autofree char *word = text_shell_word(*change + keyword), *printable = text_printable(word);
        g_string_append_printf(out, " --what-if %.*s%s%s", keyword, *change, printable, change[1] ? "" : "\n");
    }
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* Those about memory follow them. */
static size_t count_time_findings(const struct diagnosis *diagnosis)
{
    size_t count = 0;
    array_each (finding, &diagnosis->findings)
        count += finding->kind != FINDING_MEMORY;
    return count;
}

static bool has_trouble(const struct diagnosis *diagnosis)
{
    return count_time_findings(diagnosis) && diagnosis->findings.items[0].kind != FINDING_HOTSPOT;
}

char *verdict_text(const struct analysis *analysis)
{
    /* Below this, the POP project holds that a program needs attention. */
    const double healthy_efficiency = 0.8;
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    g_autofree char *duration = text_duration(diagnosis->phase.duration);
    if (trace_mostly_hung(analysis->trace))
        return g_strdup(
            "For most of the run no call returned, so it has no efficiency. Look first at where the ranks were.");
    if (diagnosis->is_too_short && !during_is_all(analysis->trace))
        return diagnosis->phase.duration
                   ? g_strdup_printf(
                         "The %s of work in this stretch are too short to judge. Give --during a longer one.", duration)
                   : g_strdup(
                         "This stretch holds nothing but start-up, shutdown or a pause. The report shows its calls.");
    if (diagnosis->is_too_short)
        return g_strdup_printf("A run of %s is too short to judge. Record one that works for a second or more.",
                               duration);
    if (diagnosis->unrecorded_gpu.is_notable)
        return unrecorded_gpu_text(&diagnosis->unrecorded_gpu, &diagnosis->phase, analysis->trace);
    if (diagnosis->outlasting_wait != NONE) {
        g_autofree char *call = name_with_source(analysis->trace, diagnosis->outlasting_wait);
        return g_strdup_printf(
            "The waits in %s last longer than the stretches that were recorded call by call. So their "
            "causes may be missing, and any saving or prediction may be wrong. Record with a larger "
            "--budget.",
            call);
    }
    double efficiency = efficiency_overall(&diagnosis->efficiency);
    const char *name = diagnosis->efficiency.all.parallel - efficiency < 0.005 ? "Parallel efficiency" : "Efficiency";
    bool is_inefficient = diagnosis->efficiency.is_known && efficiency < healthy_efficiency;
    /* Whichever side does the work is the one to keep busy. */
    bool is_of_devices = diagnosis->devices.devices.count && diagnosis->devices.efficiency.parallel >= efficiency;
    if (is_of_devices) {
        efficiency = diagnosis->devices.efficiency.parallel;
        is_inefficient = efficiency < healthy_efficiency;
    }
    name = is_of_devices                      ? "Device efficiency"
           : diagnosis->devices.devices.count ? "The threads' share of computation"
                                              : name;
    if (has_trouble(diagnosis)) {
        double gains = 0, loss = (1 - efficiency) * (double)diagnosis->phase.duration;
        array_each (finding, &diagnosis->findings)
            gains += (double)finding->gain;
        return is_inefficient && gains < loss / 5
                   ? g_strdup_printf("%s is only %.0f%%, and the findings explain little of that.", name,
                                     100 * efficiency)
                   : NULL;
    }
    if (diagnosis->cores_gain)
        return g_strdup_printf(
            "Apart from waiting for a core, which costs %.0f%% of the run, none of the fixes that patan tried "
            "gains %d%%.",
            100 * (double)diagnosis->cores_gain / (double)diagnosis->phase.duration, SMALLEST_GAIN_PERCENT);
    if (is_inefficient)
        return g_strdup_printf("%s is only %.0f%%, but none of the fixes that patan tried gains %d%% of the run. %s",
                               name, 100 * efficiency, SMALLEST_GAIN_PERCENT,
                               analysis->warnings->len ? "The warnings may say why."
                                                       : "The report shows where the time goes.");
    if (is_of_devices)
        return g_strdup_printf("Kernels run for %.0f%% of the devices' time, so their speed is what counts.",
                               100 * efficiency);
    bool has_memory_trouble = count_time_findings(diagnosis) < diagnosis->findings.count;
    return g_strdup_printf("%s waiting or overhead that patan looks for costs %d%% of the run.",
                           analysis->warnings->len || has_memory_trouble || !diagnosis->efficiency.is_known
                               ? "No"
                               : "The run is healthy, in that no",
                           SMALLEST_GAIN_PERCENT);
}

static void append_plan(GString *out, const struct diagnosis *diagnosis)
{
    if (diagnosis->plan.count < 2)
        return;
    g_autofree char *now = text_duration(diagnosis->phase.duration);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s now", now);
    array_each (step, &diagnosis->plan) {
        g_autofree char *duration = text_duration(step->duration);
        g_string_append_printf(text, step == diagnosis->plan.items ? "; %s after fixing %u" : "; %s after %u as well",
                               duration, step->finding + 1);
    }
    text_append_wrapped(out, "Plan: ", g_string_append_c(text, '.')->str, SCREEN_WIDTH);
}

void findings_append_text(GString *out, const struct analysis *analysis)
{
    size_t all = analysis->diagnosis.findings.count, count = count_time_findings(&analysis->diagnosis), shown = 0;
    g_autofree char *verdict = verdict_text(analysis);
    g_string_append_c(out, '\n');
    if (verdict)
        text_append_wrapped(out, all ? "" : "No findings. ", verdict, SCREEN_WIDTH);
    if (has_trouble(&analysis->diagnosis))
        g_string_append(out, "Findings, by what fixing them would gain\n");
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
    append_plan(out, &analysis->diagnosis);
    if (count < all)
        g_string_append(out, "\nMemory (no time to gain here)\n");
    for (size_t index = count; index < all; index++)
        append_finding(out, analysis, index);
}
