#include "recorder/launcher/options.h"

#include "recorder/finisher/naming/search.h"
#include "recorder/finisher/report.h"
#include "recorder/launcher/counter_list.h"

#include <string.h>

/* A thread's journal starts at half of this. */
enum { MAX_SIZE_LEAST = 1000 * 1000 };

/* The units are those of the closing line, so a megabyte is 1000 kB. */
static bool size_parse(const char *text, uint64_t *size, GError **error)
{
    static const char prefixes[] = "kmgt";
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*([0-9]+\\.?[0-9]*|\\.[0-9]+)\\s*(?:([kmgt])(i?))?b?\\s*$", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_str_is_ascii(text) || !g_regex_match(form, text, 0, &match))
        return error_set(error, "--max-size takes a size such as 500M or 1.5GB, not '%s'", text);

    g_autofree char *number = g_match_info_fetch(match, 1);
    g_autofree char *prefix = g_match_info_fetch(match, 2);
    g_autofree char *binary = g_match_info_fetch(match, 3);
    double bytes = g_ascii_strtod(number, NULL);
    if (prefix && *prefix)
        for (const char *step = strchr(prefixes, g_ascii_tolower(*prefix)) + 1; step > prefixes; step--)
            bytes *= binary && *binary ? 1024 : 1000;
    if (bytes < MAX_SIZE_LEAST)
        return error_set(error, "--max-size must be 1MB or more, not '%s'", text);
    *size = bytes < (double)INT64_MAX ? (uint64_t)bytes : INT64_MAX;
    return true;
}

static bool options_check(const struct options *options, GError **error)
{
    for (char **folder = options->archive.symbol_path; folder && *folder; folder++)
        if (!symbol_path_add(*folder))
            return error_set(error, "--symbol-path takes a folder, and '%s' is none", *folder);
    if (options->journal_dir && !*options->journal_dir)
        return error_set(error, "--journal-dir takes a folder, not an empty name");
    if (options->finish && options->collect)
        return error_set(error, "run --collect on each node first, and then --finish once");
    if (!options->finish && !options->collect)
        return options->version || *options->command || error_set(error, "there is no command to record");

    const char *mode = options->finish ? "--finish" : "--collect";
    if (*options->command || options->output)
        return error_set(error, "%s takes neither a command nor -o", mode);
    if (options->no_pthreads)
        return error_set(error, "--no-pthreads belongs to the run, not to %s", mode);
    return !(options->counters || options->journal_dir || options->max_size || options->no_finish) ||
           error_set(error, "--counters, --journal-dir, --max-size and --no-finish belong to the run, not to %s", mode);
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    g_autofree char *max_size = NULL;
    g_auto(GStrv) counters = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Name the archive (default: trace.otf2)",
         "NAME.otf2"},
        {"counters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &counters,
         "Read these PAPI events on each thread at each event", "A,B"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
         "Stop recording a job when its journals take SIZE, as in 20GB", "SIZE"},
        {"journal-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->journal_dir,
         "Keep the journals under DIR, on each node's own disk", "DIR"},
        {"no-finish", 0, 0, G_OPTION_ARG_NONE, &options->no_finish, "Leave the journals for a later --finish", NULL},
        {"no-pthreads", 0, 0, G_OPTION_ARG_NONE, &options->no_pthreads, "Record no pthread calls", NULL},
        {"keep-libgomp", 0, 0, G_OPTION_ARG_NONE, &options->keep_libgomp,
         "Leave GCC programs on libgomp, and their OpenMP unrecorded", NULL},
        {"symbol-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->archive.symbol_path,
         "Look for binaries and debug files in DIR too; may be repeated", "DIR"},
        {"enter-leave", 0, 0, G_OPTION_ARG_NONE, &options->archive.enter_leave,
         "Write Enter and Leave records in place of calling contexts", NULL},
        {"collect", 0, 0, G_OPTION_ARG_FILENAME, &options->collect,
         "Run nothing; move this node's journals from --journal-dir to NAME.journal", "NAME.otf2"},
        {"finish", 0, 0, G_OPTION_ARG_FILENAME, &options->finish,
         "Run nothing; complete an archive from the journals in NAME.journal", "NAME.otf2"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Show the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND...");
    g_option_context_set_summary(context, "Records an unmodified program as an OTF2 archive:\n\n"
                                          "  tracerec mpirun -n 64 ./app    (or: mpirun -n 64 tracerec ./app)\n"
                                          "  patan trace.otf2");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_strict_posix(context, TRUE);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;

    argv[argc] = NULL;
    options->command = argv + 1 + (argc > 1 && strcmp(argv[1], "--") == 0);
    if (counters && !(options->counters = counter_list_parse(counters, error)))
        return false;
    return (!max_size || size_parse(max_size, &options->max_size, error)) && options_check(options, error);
}

void options_clear(struct options *options)
{
    g_free(options->output);
    g_free(options->counters);
    g_free(options->finish);
    g_free(options->collect);
    g_free(options->journal_dir);
    g_strfreev(options->archive.symbol_path);
}
