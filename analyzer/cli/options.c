#include "analyzer/cli/options.h"

#include <math.h>

#include "analyzer/cli/diff.h"
#include "analyzer/cli/input.h"
#include "analyzer/cli/outputs.h"
#include "analyzer/cli/scaling.h"
#include "analyzer/predict/change.h"
#include "analyzer/support/memory.h"

enum { MAX_THREADS = 4096, LEAST_MEMORY = 1000000, SLICES_UNSET = INT_MIN };

static patan_time time_parse(const char *number, const char *unit)
{
    char initial = g_ascii_tolower(*unit);
    double scale = initial == 'n' ? 1 : initial == 'u' ? 1e3 : initial == 'm' ? 1e6 : 1e9;
    return llround(fmin(g_ascii_strtod(number, NULL) * scale, 0x1p61));
}

static bool stretch_parse(struct stretch *stretch, const char *option, const char *text, GError **error)
{
#define TIME "\\s*(\\d+\\.?\\d*(?:e[-+]?\\d+)?|\\.\\d+)\\s*([num]?s|)\\s*"
    g_auto(GStrv) parts = g_regex_split_simple("^" TIME "[-:]" TIME "$", text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 5)
        return fail(error, "%s takes two times, as in 1.5-1.6 or 200ms-250ms, and not '%s'", option, text);
    *stretch = (struct stretch){time_parse(parts[1], *parts[2] ? parts[2] : parts[4]), time_parse(parts[3], parts[4])};
    return stretch->from < stretch->until || fail(error, "%s %s does not end after it begins", option, text);
}

static bool slices_parse(int *slices, char *text, GError **error)
{
    guint64 number;
    if (g_ascii_strcasecmp(g_strstrip(text), "iterations") == 0)
        *slices = SLICES_BY_ITERATIONS;
    else if (g_ascii_string_to_unsigned(text, 10, 0, MAX_SLICES, &number, NULL))
        *slices = (int)number;
    else
        return fail(error, "--slices takes a number up to %d, 0 for none, or 'iterations'", MAX_SLICES);
    return true;
}

static bool memory_parse(size_t *memory, const char *text, GError **error)
{
    static const char prefixes[] = "KMGT";
    g_autofree char *capitals = g_ascii_strup(text, -1);
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*([KMGT]I?|)B?\\s*$",
                                               g_str_is_ascii(text) ? capitals : "", 0, 0);
    if (g_strv_length(parts) < 3)
        return fail(error, "--memory takes a size such as 512M or 1.5GB, and not '%s'", text);
    double power = *parts[2] ? (double)(strchr(prefixes, *parts[2]) - prefixes + 1) : 0;
    *memory = (size_t)fmin(g_ascii_strtod(parts[1], NULL) * pow(strchr(parts[2], 'I') ? 1024 : 1000, power), 0x1p62);
    return *memory >= LEAST_MEMORY || fail(error, "--memory must be 1MB or more, as in 512M, and not '%s'", text);
}

/* The first option that would be ignored for a cube, whose analysis is over. */
static const char *option_for_traces(const struct options *options)
{
    return options->modules                  ? "-p"
           : options->slices != SLICES_UNSET ? "--slices"
           : options->region                 ? "--region"
           : options->windows.count          ? "--window"
           : options->during.until           ? "--during"
           : options->changes                ? "--what-if"
           : options->keep_clocks            ? "--no-clock-correction"
                                             : NULL;
}

static bool scaling_check(const struct options *options, guint count, GError **error)
{
    if (!options->scaling)
        return !(options->strong || options->weak) || fail(error, "--strong and --weak go with --scaling");
    if (options->strong && options->weak)
        return fail(error, "a study is either --strong or --weak");
    if (options->diff || options->limits)
        return fail(error, "%s does not go with --scaling", options->diff ? "--diff" : "--fail-above");
    if (options->during.until)
        return fail(error, "one stretch of time holds other steps at each size; use --region, or write each run's cube "
                           "with its own --during, and give --scaling those");
    return count > 1 || fail(error, "--scaling takes two runs or more, as in: patan --scaling 4.otf2 8.otf2 16.otf2");
}

static bool format_check(const struct options *options, const char *output, bool has_trace, GError **error)
{
    return options->scaling ? scaling_check_format(output, error)
           : options->diff  ? diff_check_format(output, error)
                            : output_check_format(output, has_trace, error);
}

static bool inputs_check(const struct options *options, GError **error)
{
    guint count = options->inputs ? g_strv_length(options->inputs) : 0;
    if (!scaling_check(options, count, error))
        return false;
    if (options->diff && count != 2)
        return fail(error, "--diff compares two runs, as in: patan --diff before.json after.json");
    if (options->diff && options->limits)
        return fail(error, "--fail-above judges one run, and does not go with --diff");
    if (options->diff && options->changes)
        return fail(error, "--what-if predicts one run; write that with -o predicted.json, and give --diff the file");
    if (!count)
        return fail(error, "name the trace to analyse, as in: patan trace.otf2 -o cube.json");
    if (!options->diff && !options->scaling && count > 1)
        return fail(error, "one trace at a time, please; to name an output, write -o %s", options->inputs[1]);
    bool has_trace = false;
    for (guint i = 0; i < count; i++)
        has_trace |= !input_is_cube(options->inputs[i]);
    if (!has_trace && option_for_traces(options))
        return fail(error, "%s changes the analysis, and %s is a finished one; give the trace",
                    option_for_traces(options), options->inputs[0]);
    for (char **output = options->outputs; output && *output; output++)
        if (!format_check(options, *output, has_trace, error))
            return false;
    return true;
}

static bool options_check(struct options *options, GError **error)
{
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return fail(error, "-j takes a number of threads from 1 to %d", MAX_THREADS);
    if (options->markdown && !options->list_patterns)
        return fail(error, "--markdown goes with --list-patterns");
    if (!options->version && !options->list_patterns && !inputs_check(options, error))
        return false;
    if (options->slices == SLICES_UNSET)
        options->slices = DEFAULT_SLICES;
    return true;
}

bool options_parse(struct options *options, const struct network *network, int argc, char **argv, GError **error)
{
    *options = (struct options){.network = network,
                                .threads = CLAMP((int)(g_get_num_processors() / network->neighbours), 1, MAX_THREADS),
                                .slices = SLICES_UNSET,
                                .memory = memory_allowed("/", network->neighbours) / 4 * 3};
    g_auto(GStrv) windows = NULL;
    g_auto(GStrv) during = NULL;
    g_autofree char *slices = NULL;
    g_autofree char *memory = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->outputs,
         "Write a .json, .html, .cubex, .csv or .perfetto.json file; may be repeated", "FILE"},
        {"threads", 'j', 0, G_OPTION_ARG_INT, &options->threads, "Use N threads (default: one per core)", "N"},
        {"memory", 0, 0, G_OPTION_ARG_FILENAME, &memory,
         "Stay near SIZE, with a temporary file (default: 3/4 of what is allowed)", "SIZE"},
        {"pattern", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->modules,
         "Load a pattern module, with options as in mine.so:limit=4096; may be repeated", "MODULE.so"},
        {"slices", 0, 0, G_OPTION_ARG_FILENAME, &slices,
         "Divide the run into N time slices (default: 32), or by its 'iterations'", "N"},
        {"region", 0, 0, G_OPTION_ARG_FILENAME, &options->region,
         "Count only what happens within this annotated region or function", "NAME"},
        {"during", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &during,
         "Count only what happens between these seconds of the run", "FROM-TO"},
        {"window", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &windows,
         "Keep the timeline in full detail between these seconds; may be repeated", "FROM-TO"},
        {"what-if", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->changes,
         "Predict the run after a change, such as balance=solve; may be repeated", "CHANGE"},
        {"diff", 0, 0, G_OPTION_ARG_NONE, &options->diff, "Compare two runs: patan --diff before.json after.json",
         NULL},
        {"scaling", 0, 0, G_OPTION_ARG_NONE, &options->scaling,
         "Study runs of several sizes: patan --scaling 4.otf2 8.otf2 16.otf2", NULL},
        {"strong", 0, 0, G_OPTION_ARG_NONE, &options->strong, "With --scaling: every run solves the same problem",
         NULL},
        {"weak", 0, 0, G_OPTION_ARG_NONE, &options->weak, "With --scaling: the problem grows with the cores", NULL},
        {"no-sources", 0, 0, G_OPTION_ARG_NONE, &options->no_sources,
         "Leave the lines of source code out of the report", NULL},
        {"no-clock-correction", 0, 0, G_OPTION_ARG_NONE, &options->keep_clocks,
         "Take the times as the archive has them", NULL},
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->limits,
         "Exit with status 3 if the metric takes more of the run; may be repeated", "METRIC=PERCENT"},
        {"list-patterns", 0, 0, G_OPTION_ARG_NONE, &options->list_patterns, "Explain every metric, and exit", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &options->markdown, "With --list-patterns: as a page, with diagrams",
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version, and exit", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs, NULL, "INPUT"},
        {0}};
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_summary(parser, "Finds where a parallel program waits, from an OTF2 trace (its .otf2 file or "
                                         "its folder).\nINPUT may also be the cube.json of an earlier analysis.");
    g_option_context_set_description(parser,
                                     "Changes: balance=NAME, faster=FACTOR:NAME, nonblocking=NAME, "
                                     "remove=NAME,\nnetwork=ideal, latency=TIME, cores=enough\n\n"
                                     "Example:\n  tracerec mpirun -n 64 ./app\n  patan trace.otf2 -o report.html\n\n"
                                     "Exit status: 0 with a result, 1 without, 2 for wrong usage, 3 above a limit.");
    g_option_context_add_main_entries(parser, entries, NULL);

    /* GLib does not know "-j4", which is how people type it. */
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (int i = 0; i < argc; i++) {
        bool joined = g_str_has_prefix(argv[i], "-j") && g_ascii_isdigit(argv[i][2]);
        if (joined)
            g_strv_builder_add(words, "-j");
        g_strv_builder_add(words, argv[i] + (joined ? 2 : 0));
    }
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    if (!g_option_context_parse_strv(parser, &arguments, error) ||
        (slices && !slices_parse(&options->slices, slices, error)) ||
        (memory && !memory_parse(&options->memory, memory, error)))
        return false;
    for (char **window = windows; window && *window; window++)
        if (!stretch_parse(array_push(&options->windows), "--window", *window, error))
            return false;
    if (during && during[1])
        return fail(error, "--during takes one stretch; run patan once for each");
    if (during && !stretch_parse(&options->during, "--during", *during, error))
        return false;
    for (char **change = options->changes; change && *change; change++)
        if (!change_parse(&(struct change){0}, *change, error))
            return false;
    return options_check(options, error);
}

void options_free(struct options *options)
{
    g_strfreev(options->inputs);
    g_strfreev(options->outputs);
    g_strfreev(options->modules);
    g_strfreev(options->limits);
    g_strfreev(options->changes);
    array_free(&options->windows);
    g_free(options->region);
}
