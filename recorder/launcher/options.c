#include "recorder/launcher/options.h"

#include "recorder/common/report.h"
#include "recorder/finisher/binary/access.h"
#include "recorder/finisher/filter/filter.h"
#include "recorder/finisher/symbols/search.h"
#include "recorder/format/counters.h"

#include <string.h>

/* Less would hardly hold a process's buffers. */
enum { SIZE_LEAST = 1000 * 1000 };
enum { SAMPLE_HZ_DEFAULT = 250, SAMPLE_HZ_MAX = 10000 };
enum { DATA_THRESHOLD_DEFAULT = 16384 };
enum { THROTTLE_CALLS_DEFAULT = 10000, THROTTLE_US_DEFAULT = 10, THROTTLE_US_MAX = G_USEC_PER_SEC };

/* The options that are still text. */
struct option_texts {
    char *max_size;
    char *budget;
    char *sample;
    char *data_threshold;
    char *loop_depth;
    char *throttle;
    char **counters;
};

static bool number_parse(const char *text, unsigned least, unsigned most, unsigned *number)
{
    g_autofree char *copy = g_strdup(text);
    guint64 value = 0;
    bool is_valid = g_ascii_string_to_unsigned(g_strstrip(copy), 10, least, most, &value, NULL);
    *number = value;
    return is_valid;
}

static bool throttle_parse(const char *text, struct options *options)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    if (g_strv_length(parts) < 2)
        return number_parse(text, 0, 0, &options->throttle_calls);
    return number_parse(parts[0], 1, INT_MAX, &options->throttle_calls) &&
           number_parse(parts[1], 1, THROTTLE_US_MAX, &options->throttle_us);
}

/* The units are those of the closing line, so a megabyte is 1000 kB. */
static bool size_parse(const char *option, const char *text, uint64_t *size, GError **error)
{
    static const char prefixes[] = "kmgt";
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*([0-9]+\\.?[0-9]*|\\.[0-9]+)\\s*(?:([kmgt])(i?))?b?\\s*$", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_str_is_ascii(text) || !g_regex_match(form, text, 0, &match))
        return error_set(error, "%s takes a size such as 500M or 1.5GB, not '%s'", option, text);

    g_autofree char *number = g_match_info_fetch(match, 1);
    g_autofree char *prefix = g_match_info_fetch(match, 2);
    g_autofree char *binary = g_match_info_fetch(match, 3);
    double bytes = g_ascii_strtod(number, NULL);
    if (prefix && *prefix)
        for (const char *step = strchr(prefixes, g_ascii_tolower(*prefix)) + 1; step > prefixes; step--)
            bytes *= binary && *binary ? 1024 : 1000;
    if (bytes < SIZE_LEAST)
        return error_set(error, "%s must be 1MB or more, not '%s'", option, text);
    *size = bytes < (double)INT64_MAX ? (uint64_t)bytes : INT64_MAX;
    return true;
}

/* PAPI lists an event and its masks in capitals. Its source, and modifiers such as :u or :k=1, are in small letters. */
static void counter_respell(char *name)
{
    for (char *part = name; *part; part += strspn(part, ":")) {
        size_t length = strcspn(part, ":");
        bool is_modifier = part != name && (length == 1 || memchr(part, '=', length));
        bool is_small = is_modifier || strstr(part, "::");
        for (; length > 0; length--, part++)
            *part = is_small ? g_ascii_tolower(*part) : g_ascii_toupper(*part);
    }
}

/* Joins what the user typed, in one option or several, into distinct names as PAPI spells them, with commas between. */
static char *counter_list_parse(char **arguments, GError **error)
{
    g_autofree char *text = g_strjoinv(",", arguments);
    g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n", 0);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word && names->len <= COUNTERS_MAX; word++) {
        if (strlen(*word) > COUNTER_NAME_MAX) {
            error_set(error, "--counters takes names of up to %d characters, not '%.40s...'", COUNTER_NAME_MAX, *word);
            return NULL;
        }
        counter_respell(*word);
        if (**word && !g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
            g_ptr_array_add(names, *word);
    }
    if (names->len == 0 || names->len > COUNTERS_MAX) {
        error_set(error, "--counters takes 1 to %d names, as in PAPI_TOT_INS,PAPI_TOT_CYC", COUNTERS_MAX);
        return NULL;
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(",", (char **)names->pdata);
}

static bool options_convert_data(struct options *options, const char *threshold, GError **error)
{
    if (!options->data)
        return !threshold || error_set(error, "--data-threshold needs --data");
    if (accesses_find_obstacle())
        return error_set(error, "--data %s", accesses_find_obstacle());
    if (options->sample_hz == 0 || options->archive.enter_leave)
        return error_set(error, "--data needs samples, so leave out %s",
                         options->sample_hz ? "--enter-leave" : "--sample 0");
    return !threshold || number_parse(threshold, 0, INT_MAX, &options->data_threshold) ||
           error_set(error, "--data-threshold takes a whole number of bytes, up to %d, not '%s'", INT_MAX, threshold);
}

static bool options_convert(struct options *options, const struct option_texts *texts, GError **error)
{
    if (texts->counters && !(options->counters = counter_list_parse(texts->counters, error)))
        return false;
    if (texts->sample && !number_parse(texts->sample, 0, SAMPLE_HZ_MAX, &options->sample_hz))
        return error_set(error, "--sample takes a whole number of samples a second, up to %d, or 0 for none, not '%s'",
                         SAMPLE_HZ_MAX, texts->sample);
    if (!options_convert_data(options, texts->data_threshold, error))
        return false;
    if (texts->loop_depth && !number_parse(texts->loop_depth, 0, LOOP_DEPTH_MAX, &options->archive.loop_depth))
        return error_set(error, "--loop-depth takes a whole number up to %d, or 0 for no loops, not '%s'",
                         LOOP_DEPTH_MAX, texts->loop_depth);
    if (texts->throttle && !throttle_parse(texts->throttle, options))
        return error_set(error, "--throttle takes calls and whole microseconds, as in %d,%d, or 0 for none, not '%s'",
                         THROTTLE_CALLS_DEFAULT, THROTTLE_US_DEFAULT, texts->throttle);
    return (!texts->max_size || size_parse("--max-size", texts->max_size, &options->max_size, error)) &&
           (!texts->budget || size_parse("--budget", texts->budget, &options->budget, error));
}

/* One of the given options that only a run can heed, or NULL. */
static const char *run_option_find(const struct options *options, const struct option_texts *texts)
{
    const struct {
        const char *name;
        bool is_given;
    } list[] = {{"--no-pthreads", options->no_pthreads},
                {"--no-io", options->no_io},
                {"--budget", texts->budget},
                {"--sample", texts->sample},
                {"--data", options->data},
                {"--filter", options->filter},
                {"--throttle", texts->throttle}};
    for (size_t i = 0; i < G_N_ELEMENTS(list); i++)
        if (list[i].is_given)
            return list[i].name;
    return NULL;
}

static bool options_check(const struct options *options, const struct option_texts *texts, GError **error)
{
    for (char **folder = options->archive.symbol_path; folder && *folder; folder++)
        if (!symbol_path_add(*folder))
            return error_set(error, "--symbol-path takes a folder, and '%s' is none", *folder);
    if (options->journal_dir && !*options->journal_dir)
        return error_set(error, "--journal-dir takes a folder, not an empty name");
    if (options->finish && options->collect)
        return error_set(error, "run --collect on each node first, and then --finish once");
    if (options->snapshot && (options->finish || options->collect || *options->command))
        return error_set(error, "--snapshot takes neither a command, nor --finish or --collect");
    if (!options->finish && !options->collect && !options->snapshot)
        return options->version || *options->command || error_set(error, "there is no command to record");

    const char *mode = options->finish ? "--finish" : options->collect ? "--collect" : "--snapshot";
    if (*options->command || (options->output && !options->snapshot))
        return error_set(error, "%s takes neither a command nor -o", mode);
    const char *misplaced = run_option_find(options, texts);
    if (misplaced)
        return error_set(error, "%s belongs to the run, not to %s", misplaced, mode);
    return !(options->counters || options->journal_dir || options->max_size || options->no_finish) ||
           error_set(error, "--counters, --journal-dir, --max-size and --no-finish belong to the run, not to %s", mode);
}

/* The file is read once, so it may be a pipe, or change while the job runs. */
static bool options_read_filter(struct options *options, GError **error)
{
    g_autoptr(filter_rules) filter = filter_read(options->filter, &options->filter_contents, error);
    if (!filter)
        g_prefix_error(error, "--filter %s: ", options->filter);
    return filter;
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    *options = (struct options){.sample_hz = SAMPLE_HZ_DEFAULT,
                                .data_threshold = DATA_THRESHOLD_DEFAULT,
                                .throttle_calls = THROTTLE_CALLS_DEFAULT,
                                .throttle_us = THROTTLE_US_DEFAULT,
                                .archive.loop_depth = LOOP_DEPTH_DEFAULT};
    static struct option_texts texts;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Name the archive (default: trace.otf2)",
         "NAME.otf2"},
        {"counters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts.counters,
         "Read these PAPI or perf:: events on each thread at each event", "A,B"},
        {"sample", 0, 0, G_OPTION_ARG_FILENAME, &texts.sample,
         "Take HZ samples a second of CPU time (default: 250; 0: none)", "HZ"},
        {"data", 0, 0, G_OPTION_ARG_NONE, &options->data, "Find the variable or heap block that each sample accesses",
         NULL},
        {"data-threshold", 0, 0, G_OPTION_ARG_FILENAME, &texts.data_threshold,
         "Track every heap block of BYTES or more (default: 16384)", "BYTES"},
        {"loop-depth", 0, 0, G_OPTION_ARG_FILENAME, &texts.loop_depth,
         "Show a function's loops down to depth N (default: 3; 0: none)", "N"},
        {"filter", 0, 0, G_OPTION_ARG_FILENAME, &options->filter,
         "Leave out the functions that FILE excludes, in Score-P's syntax", "FILE"},
        {"throttle", 0, 0, G_OPTION_ARG_FILENAME, &texts.throttle,
         "Drop a function after N calls under US microseconds (default: 10000,10; 0: never)", "N,US"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &texts.budget,
         "Keep each process's journals within SIZE, by summing up what does not fit", "SIZE"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &texts.max_size,
         "Stop recording a job when its journals take SIZE, as in 20GB", "SIZE"},
        {"journal-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->journal_dir,
         "Keep the journals under DIR, on each node's own disk", "DIR"},
        {"no-finish", 0, 0, G_OPTION_ARG_NONE, &options->no_finish, "Leave the journals for a later --finish", NULL},
        {"no-pthreads", 0, 0, G_OPTION_ARG_NONE, &options->no_pthreads, "Record no pthread calls", NULL},
        {"no-io", 0, 0, G_OPTION_ARG_NONE, &options->no_io, "Record no POSIX or stdio access to files", NULL},
        {"keep-libgomp", 0, 0, G_OPTION_ARG_NONE, &(gboolean){FALSE},
         "Has no effect: every program runs on its own OpenMP runtime", NULL},
        {"symbol-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->archive.symbol_path,
         "Look for binaries and debug files in DIR too; may be repeated", "DIR"},
        {"enter-leave", 0, 0, G_OPTION_ARG_NONE, &options->archive.enter_leave,
         "Write Enter and Leave records in place of calling contexts", NULL},
        {"collect", 0, 0, G_OPTION_ARG_FILENAME, &options->collect,
         "Run nothing; move this node's journals from --journal-dir to NAME.journal", "NAME.otf2"},
        {"finish", 0, 0, G_OPTION_ARG_FILENAME, &options->finish,
         "Run nothing; complete an archive from the journals in NAME.journal", "NAME.otf2"},
        {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &options->snapshot,
         "Run nothing; write an archive (default: snapshot.otf2) of a running job so far", "NAME.otf2"},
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
    return options_convert(options, &texts, error) && options_check(options, &texts, error) &&
           (!options->filter || options_read_filter(options, error));
}
