#include "analyzer/options.h"

#include "analyzer/output/outputs.h"

enum { MAX_THREADS = 4096 };

static bool options_check(const struct options *options, GError **error)
{
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return fail(error, "-j takes a number of threads from 1 to %d", MAX_THREADS);
    for (char **output = options->outputs; output && *output; output++)
        if (!output_check_format(*output, error))
            return false;
    if (options->markdown && !options->list_patterns)
        return fail(error, "--markdown goes with --list-patterns");
    if (options->version || options->list_patterns)
        return true;
    if (!options->inputs)
        return fail(error, "name the trace to analyse, as in: patan trace.otf2 -o cube.json");
    if (options->inputs[1])
        return fail(error, "one trace at a time, please; to name an output, write -o %s", options->inputs[1]);
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    *options = (struct options){.threads = MIN((int)g_get_num_processors(), MAX_THREADS)};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->outputs,
         "Write the result to FILE.json; may be repeated", "FILE"},
        {"threads", 'j', 0, G_OPTION_ARG_INT, &options->threads, "Use N threads (default: one per core)", "N"},
        {"pattern", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->modules, "Load a pattern module; may be repeated",
         "MODULE.so"},
        {"no-clock-correction", 0, 0, G_OPTION_ARG_NONE, &options->keep_clocks,
         "Take the times as the archive has them", NULL},
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->limits,
         "Exit with status 3 if the metric takes more of the run; may be repeated", "METRIC=PERCENT"},
        {"list-patterns", 0, 0, G_OPTION_ARG_NONE, &options->list_patterns, "Explain every metric, and exit", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &options->markdown, "With --list-patterns: as a page, with diagrams",
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version, and exit", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs, NULL, "TRACE"},
        {0}};
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_summary(parser, "Finds where a parallel program waits, from an OTF2 trace (its .otf2 file or "
                                         "its folder).");
    g_option_context_set_description(parser,
                                     "Example:\n  tracerec mpirun -n 64 ./app\n  patan trace.otf2 -o cube.json\n\n"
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
    return g_option_context_parse_strv(parser, &arguments, error) && options_check(options, error);
}

void options_free(struct options *options)
{
    g_strfreev(options->inputs);
    g_strfreev(options->outputs);
    g_strfreev(options->modules);
    g_strfreev(options->limits);
}
