#include "recorder/launcher/environment.h"

#include "config.h"
#include "recorder/common/report.h"
#include "recorder/finisher/node_local.h"
#include "recorder/finisher/output.h"
#include "recorder/format/counters.h"
#include "recorder/format/functions.h"
#include "recorder/format/io.h"
#include "recorder/format/launch.h"
#include "recorder/format/samples.h"
#include "recorder/format/threads.h"
#include "recorder/launcher/agent.h"
#include "recorder/launcher/setting.h"

#include <inttypes.h>
#include <string.h>

#define LIBRARY_NAME "libtracerec.so"

/* The library is found relative to this program, in an installed tree or else in a build tree. */
char *library_folder_find(GError **error)
{
    static const char *const places[] = {PRIVATE_LIBDIR_FROM_BINDIR, "inject"};
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *bindir = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i], bindir);
        g_autofree char *library = g_build_filename(folder, LIBRARY_NAME, NULL);
        if (!g_file_test(library, G_FILE_TEST_IS_REGULAR))
            continue;
        if (!strpbrk(folder, ":;"))
            return g_steal_pointer(&folder);
        error_set(error, "the loader cannot preload from %s. Move tracerec to a path without ':' and ';'.", folder);
        return NULL;
    }
    error_set(error, "cannot find " LIBRARY_NAME " in %s/%s. Reinstall tracerec.", bindir, places[0]);
    return NULL;
}

/* The loader splits LD_PRELOAD at spaces, but not its search path. */
static bool library_needs_search(const char *folder)
{
    return strchr(folder, ' ');
}

static char *library_preload_name(const char *folder, const char *name)
{
    return library_needs_search(folder) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static G_GNUC_PRINTF(2, 3) void settings_add(GPtrArray *settings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(settings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *programs_list(char **words)
{
    GString *list = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *found = g_find_program_in_path(*words);
        g_autofree char *path = found ? realpath(found, NULL) : NULL;
        if (path && !strstr(list->str, path))
            g_string_append_printf(list, "%s\n", path);
    }
    return g_string_free(list, FALSE);
}

/* Whatever is added here reaches every rank. */
static GPtrArray *settings_list(const struct options *options, const char *library_folder, const char *stem)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *library = library_preload_name(library_folder, LIBRARY_NAME);
    settings_add(settings, "LD_PRELOAD+=%s", library);
    if (library_needs_search(library_folder))
        settings_add(settings, "LD_LIBRARY_PATH+=%s", library_folder);
    settings_add(settings, "ASAN_OPTIONS+=" ASAN_LINK_ORDER_OPTION);

    g_autofree char *shared = output_journal(stem);
    g_autofree char *local = node_local_find(shared);
    g_autofree char *journal = path_make_absolute(local ? local : shared);
    settings_add(settings, JOURNAL_FOLDER_VARIABLE "=%s", journal);
    g_autofree char *absolute_shared = path_make_absolute(shared);
    if (local)
        settings_add(settings, NODE_LOCAL_VARIABLE "=%s", absolute_shared);

    g_autofree char *programs = programs_list(options->command);
    settings_add(settings, PROGRAMS_VARIABLE "=%s", programs);
    settings_add(settings, SAMPLE_VARIABLE "=%u", options->sample_hz);
    if (options->data) {
        g_autofree char *heap_library = library_preload_name(library_folder, HEAP_LIBRARY_NAME);
        settings_add(settings, "LD_PRELOAD+=%s", heap_library);
        settings_add(settings, DATA_VARIABLE "=%u", options->data_threshold);
    }
    if (options->throttle_calls)
        settings_add(settings, THROTTLE_VARIABLE "=%u,%u", options->throttle_calls, options->throttle_us);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    settings_add(settings, HELPER_VARIABLE "=%s", program);
    if (options->filter)
        settings_add(settings, FILTER_VARIABLE "=%s/" FILTER_FILE_NAME, absolute_shared);
    if (options->max_size)
        settings_add(settings, MAX_SIZE_VARIABLE "=%" PRIu64, options->max_size);
    if (options->budget)
        settings_add(settings, BUDGET_VARIABLE "=%" PRIu64, options->budget);
    if (options->no_pthreads)
        settings_add(settings, NO_PTHREADS_VARIABLE "=1");
    if (options->no_io)
        settings_add(settings, NO_IO_VARIABLE "=1");
    if (options->counters)
        settings_add(settings, COUNTERS_VARIABLE "=%s", options->counters);
    return settings;
}

char **environment_build(const struct options *options, const char *library_folder, const char *stem)
{
    g_autoptr(GPtrArray) settings = settings_list(options, library_folder, stem);
    char **environment = g_get_environ();
    for (guint i = 0; i < settings->len; i++)
        environment = setting_apply(environment, settings->pdata[i]);
    return agent_install(environment, settings);
}

char **command_keep_preload(const struct options *options, const char *library_folder)
{
    char **words = options->command, **copy = g_strdupv(words);
    if (!g_regex_match_simple("(^|/)mpi(exec|run)[^/]*$", words[0], G_REGEX_RAW, 0))
        return copy;
    g_autofree char *library = library_preload_name(library_folder, LIBRARY_NAME);
    g_autofree char *heap_library = options->data ? library_preload_name(library_folder, HEAP_LIBRARY_NAME) : NULL;
    for (guint i = 1; words[i] && words[i + 1]; i++) {
        if (!g_regex_match_simple("^--?g?env$", words[i], G_REGEX_RAW, 0))
            continue;
        guint value = strcmp(words[i + 1], "LD_PRELOAD") == 0 ? i + 2 : i + 1;
        if (words[value] && (value == i + 2 || g_str_has_prefix(words[value], "LD_PRELOAD="))) {
            g_free(copy[value]);
            copy[value] = g_strjoin(":", words[value], library, heap_library, NULL);
        }
    }
    return copy;
}
