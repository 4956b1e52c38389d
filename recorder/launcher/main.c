/* tracerec: runs a command with the recorder preloaded, then turns its journals into an OTF2 archive. */
#include "config.h"
#include "recorder/finisher/finish.h"
#include "recorder/finisher/output.h"
#include "recorder/finisher/report.h"
#include "recorder/journal_format.h"
#include "recorder/launcher/command.h"
#include "recorder/launcher/diagnosis.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

struct options {
    char *output;
    char *finish;
    gboolean enter_leave;
    gboolean version;
    char **command;
};

static bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Name the archive (default: trace.otf2)",
         "NAME.otf2"},
        {"enter-leave", 0, 0, G_OPTION_ARG_NONE, &options->enter_leave,
         "Write Enter and Leave records in place of calling contexts", NULL},
        {"finish", 0, 0, G_OPTION_ARG_FILENAME, &options->finish,
         "Run nothing; complete an archive from the journals in NAME.journal", "NAME.otf2"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Show the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND...");
    g_option_context_set_summary(context, "Records an unmodified MPI program as an OTF2 archive:\n\n"
                                          "  tracerec mpirun -n 64 ./app\n  patan trace.otf2");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_strict_posix(context, TRUE);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;

    argv[argc] = NULL;
    options->command = argv + 1 + (argc > 1 && strcmp(argv[1], "--") == 0);
    if (options->finish && (*options->command || options->output))
        return error_set(error, "--finish takes neither a command nor -o");
    return options->finish || options->version || *options->command ||
           error_set(error, "there is no command to record");
}

static int failure_report(const GError *error, int status)
{
    report("%s", error->message);
    return status;
}

static int finish_main(const char *stem, const char *journal, const struct options *options)
{
    if (!g_file_test(journal, G_FILE_TEST_IS_DIR)) {
        bool finished = g_file_test(options->finish, G_FILE_TEST_IS_REGULAR);
        if (finished)
            report("%s is finished already.", options->finish);
        else
            report("cannot finish %s: there is no folder %s. Give the name that the run had.", options->finish,
                   journal);
        return finished ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    g_autoptr(GError) error = NULL;
    if (!output_claim(stem, &error))
        return failure_report(error, EXIT_FAILURE);
    enum finish_result result = journals_finish(stem, options->enter_leave);
    if (result == FINISH_FOUND_NOTHING)
        report("cannot finish %s: %s holds no journal of an MPI process. Record the run again.", options->finish,
               journal);
    return result == FINISH_DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool launch_order_check(GError **error)
{
    const char *ranks = g_getenv("OMPI_COMM_WORLD_SIZE");
    if (ranks && strcmp(ranks, "1") != 0)
        return error_set(error, "it was started once per rank. Put it first: tracerec mpirun ...");
    return !g_getenv(JOURNAL_FOLDER_VARIABLE) ||
           error_set(error, "this already runs under tracerec. Remove one of the two.");
}

static int record_main(const char *stem, const char *journal, const struct options *options)
{
    int status = command_check(options->command[0]);
    if (status != 0)
        return status;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = launch_order_check(&error) ? command_environment(journal, &error) : NULL;
    if (!environment || !output_prepare(stem, &error))
        return failure_report(error, EXIT_FAILURE);

    int wait_status = command_run(options->command, environment);
    enum finish_result result = journals_finish(stem, options->enter_leave);
    if (result == FINISH_FOUND_NOTHING) {
        folder_remove(journal);
        diagnosis_report(options->command);
    }
    if (wait_status != 0)
        command_exit_alike(wait_status);
    return result == FINISH_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int options_run(const struct options *options)
{
    if (options->version) {
        puts("tracerec " PRODUCT_VERSION);
        return EXIT_SUCCESS;
    }
    g_autoptr(GError) error = NULL;
    const char *anchor = options->finish ? options->finish : options->output;
    g_autofree char *stem = output_stem(anchor ? anchor : "trace" ANCHOR_SUFFIX, &error);
    if (!stem)
        return failure_report(error, EXIT_USAGE);
    g_autofree char *journal = g_strconcat(stem, JOURNAL_FOLDER_SUFFIX, NULL);
    return options->finish ? finish_main(stem, journal, options) : record_main(stem, journal, options);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    struct options options = {0};
    g_autoptr(GError) error = NULL;
    int status = EXIT_USAGE;
    if (options_parse(&options, argc, argv, &error))
        status = options_run(&options);
    else
        report("%s. See tracerec --help.", error->message);
    g_free(options.output);
    g_free(options.finish);
    return status;
}
