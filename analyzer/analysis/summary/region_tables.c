
#include <string.h>

#include "analyzer/analysis/summary/summary.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

enum {
    MOST_FUNCTIONS = 5,
    MOST_OBJECTS = 5,
    MOST_FILES = 3,
    MOST_ANNOTATED = 5,
    MOST_PARALLEL = 3,
    MOST_THROTTLED = 8
};

/* Smaller parts of the run get no row. */
#define SMALLEST_SHARE 0.01

void row_name_append(GString *out, const char *name)
{
    g_autofree char *printable = text_printable(name);
    glong length = MIN(g_utf8_strlen(printable, -1), NAME_COLUMNS);
    *g_utf8_offset_to_pointer(printable, length) = 0;
    g_string_append_printf(out, "  %s%*s", printable, (int)(NAME_COLUMNS - length), "");
}

static void append_share(GString *out, const char *name, double share, int64_t samples)
{
    g_autofree char *percent = g_strdup_printf("%s%.1f%%", samples && samples < FEW_SAMPLES ? "~" : "", 100 * share);
    row_name_append(out, name);
    g_string_append_printf(out, "%8s", percent);
}

void hotspot_gain_append(GString *out, const struct hotspot *hotspot, const struct working_phase *phase)
{
    g_autofree char *gain = text_duration(hotspot->gain);
    if (hotspot->has_gain)
        g_string_append_printf(out, "%10s", time_reaches(phase, 10 * hotspot->gain, 1) ? gain : "none");
}

static void append_hotspots(GString *out, const struct analysis *analysis)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    for (size_t i = 0; i < MIN(diagnosis->hotspots.count, MOST_FUNCTIONS); i++) {
        const struct hotspot *hotspot = &diagnosis->hotspots.items[i];
        double share = working_phase_share(&diagnosis->phase, hotspot->time);
        if (share < SMALLEST_HOTSPOT_SHARE)
            break;
        if (i == 0)
            g_string_append_printf(out, "%-*s%8s%s\n", NAME_COLUMNS + 2,
                                   hotspot->samples ? "Hottest functions (~: from few samples)" : "Hottest functions",
                                   "own time", hotspot->has_gain ? "  gain if twice as fast" : "");
        g_autofree char *name = name_of_region(callpath_region(analysis->trace, hotspot->callpath));
        append_share(out, name, share, hotspot->samples);
        hotspot_gain_append(out, hotspot, &diagnosis->phase);
        if (hotspot->loop != NONE && hotspot->loop_time > hotspot->callpath_time / 2) {
            g_autofree char *loop_name = name_of_loop(analysis->trace, hotspot->loop),
                            *loop = text_printable(loop_name);
            g_string_append_printf(out, "  mostly the %s", loop);
        }
        g_string_append_c(out, '\n');
    }
}

static void append_data_objects(GString *out, const struct analysis *analysis)
{
    const struct data_space *space = &analysis->data_space;
    double samples = (double)data_space_samples(space);
    if (!samples)
        return;
    g_string_append_printf(
        out, "Data, by the time at its accesses (%.0f%% of the samples resolved; %.0f%% touch no memory)\n",
        100 * (double)space->samples[DATA_ACCESS] / samples, 100 * (double)space->samples[DATA_NO_ACCESS] / samples);
    for (size_t i = 0; i < MIN(space->objects.count, MOST_OBJECTS); i++) {
        const struct data_object *object = &space->objects.items[i];
        double share = working_phase_share(&analysis->diagnosis.phase, object->time);
        if (share < SMALLEST_SHARE)
            break;
        append_share(out, object->name, share, object->samples);
        g_string_append(out, !object->writes                     ? "  read\n"
                             : object->writes == object->samples ? "  written\n"
                                                                 : "  read and written\n");
    }
}

/* A name that is too long loses its start, since the end tells files apart. */
static void append_file(GString *out, const char *name, const struct file_sums *sums)
{
    enum { FILE_COLUMNS = 36 };
    g_autofree char *printable = text_printable(name);
    glong excess = g_utf8_strlen(printable, -1) - FILE_COLUMNS;
    g_autofree char *time = text_duration(file_sums_time(sums)), *calls = text_number(file_sums_calls(sums));
    g_autofree char *read = text_bytes((double)sums->by[PATAN_IO_READ].bytes);
    g_autofree char *written = text_bytes((double)sums->by[PATAN_IO_WRITE].bytes), *rate = file_sums_rate_text(sums);
    g_string_append_printf(out, "  %s%s%*s %8s %9s %9s %11s %10s", excess > 0 ? "..." : "",
                           g_utf8_offset_to_pointer(printable, excess > 0 ? excess + 3 : 0), (int)MAX(-excess, 0), "",
                           time, read, written, calls, rate ?: "-");
}

static void append_files(GString *out, const struct analysis *analysis)
{
    const struct file_uses *uses = &analysis->files;
    if (working_phase_share(&analysis->diagnosis.phase, file_sums_time(&uses->all)) < SMALLEST_SHARE)
        return;
    g_string_append_printf(out, "%-38s %8s %9s %9s %11s %10s %6s\n", "Files (rate: of one thread)", "time", "read",
                           "written", "calls", "rate", "ranks");
    struct file_sums rest = {0};
    size_t shown = 0, others = 0;
    array_each (file, &uses->files) {
        if (shown < MOST_FILES && file->file != NONE &&
            working_phase_share(&analysis->diagnosis.phase, file_sums_time(&file->sums)) >= SMALLEST_SHARE) {
            append_file(out, analysis->trace->files.items[file->file], &file->sums);
            g_string_append_printf(out, " %6zu\n", file->ranks.count);
            shown++;
        } else {
            file_sums_add(&rest, &file->sums);
            others += file->file != NONE;
        }
    }
    if (working_phase_share(&analysis->diagnosis.phase, file_sums_time(&rest)) < SMALLEST_SHARE)
        return;
    g_autofree char *count = text_count(others, shown ? "other file" : "file");
    append_file(out, others ? count : NO_FILE, &rest);
    g_string_append_c(out, '\n');
}

static void append_annotated_regions(GString *out, const struct analysis *analysis)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    for (size_t i = 0; i < MIN(diagnosis->annotated_regions.count, MOST_ANNOTATED); i++) {
        const struct annotated_region *region = &diagnosis->annotated_regions.items[i];
        const struct factors *factors = &region->efficiency.all;
        if ((double)region->duration < SMALLEST_SHARE * (double)diagnosis->phase.duration)
            break;
        if (i == 0)
            g_string_append_printf(out, "%-*s%9s%12s%14s%15s\n", NAME_COLUMNS + 2, "Annotated region", "duration",
                                   "efficiency", "load balance", "communication");
        g_autofree char *duration = text_duration(region->duration);
        row_name_append(out, callpath_region(analysis->trace, region->callpath)->name);
        g_string_append_printf(out, "%9s", duration);
        if (region->efficiency.is_known)
            g_string_append_printf(out, "%11.0f%%%13.0f%%%14.0f%%", 100 * factors->parallel,
                                   100 * factors->load_balance, 100 * factors->communication);
        g_string_append_c(out, '\n');
    }
}

static void append_parallel_regions(GString *out, const struct analysis *analysis)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    for (size_t i = 0; i < MIN(diagnosis->parallel_regions.count, MOST_PARALLEL); i++) {
        const struct parallel_region *region = &diagnosis->parallel_regions.items[i];
        if (working_phase_share(&diagnosis->phase, parallel_region_overhead(region)) < SMALLEST_SHARE)
            break;
        if (i == 0)
            g_string_append_printf(out, "%-*s%12s%12s%12s%12s\n", NAME_COLUMNS + 2,
                                   "Overhead of the parallel region at", "synchronise", "imbalance", "limited",
                                   "manage");
        g_autofree char *name = name_of_caller(analysis->trace, region->callpath);
        row_name_append(out, strchr(name, '@') ? strchr(name, '@') + 1 : name);
        const patan_time costs[] = {region->synchronisation, region->imbalance, region->limited_parallelism,
                                    region->management};
        for (size_t cost = 0; cost < G_N_ELEMENTS(costs); cost++)
            g_string_append_printf(out, "%11.1f%%", 100 * working_phase_share(&diagnosis->phase, costs[cost]));
        g_string_append_c(out, '\n');
    }
}

static void append_throttled(GString *out, const struct trace *trace)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(trace->throttled.count, MOST_THROTTLED); i++) {
        g_autofree char *name = text_short_name(trace->throttled.items[i]);
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
    }
    if (trace->throttled.count > MOST_THROTTLED)
        g_string_append_printf(names, " and %zu more, which the cube lists", trace->throttled.count - MOST_THROTTLED);
    if (names->len)
        text_append_wrapped(out, "Throttled, so their visits are incomplete: ", names->str, SCREEN_WIDTH);
}

void region_tables_append(GString *out, const struct analysis *analysis)
{
    append_hotspots(out, analysis);
    append_data_objects(out, analysis);
    append_files(out, analysis);
    append_annotated_regions(out, analysis);
    append_parallel_regions(out, analysis);
    append_throttled(out, analysis->trace);
}
