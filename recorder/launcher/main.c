/* tracerec: runs a command with the recorder preloaded, then turns its journals into an OTF2 archive. */
#include "config.h"
#include "recorder/common/report.h"
#include "recorder/finisher/filter/helper.h"
#include "recorder/finisher/node_buffers.h"
#include "recorder/finisher/node_local.h"
#include "recorder/finisher/output.h"
#include "recorder/finisher/snapshot.h"
#include "recorder/format/functions.h"
#include "recorder/format/node_buffers.h"
#include "recorder/launcher/agent.h"
#include "recorder/launcher/parallel_finish.h"
#include "recorder/launcher/recording.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { EXIT_USAGE = 2 };

static int failure_report(const GError *error, int status)
{
    report("%s", error->message);
    return status;
}

static int journal_report_missing(const char *action, const char *anchor, const char *journal)
{
    bool finished = g_file_test(anchor, G_FILE_TEST_IS_REGULAR);
    if (finished)
        report("%s is finished already.", anchor);
    else
        report("cannot %s %s: there is no folder %s. Give the name that the run had.", action, anchor, journal);
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int finish_main(const struct options *options, const char *stem)
{
    g_autofree char *journal = output_journal(stem);
    struct job_place place;
    bool is_parallel = job_place_read(&place) && place.size > 1;
    /* What all processes of a parallel finish find alike, the first one says. If another failed, it might be killed
     * before. */
    bool is_silent = is_parallel && place.rank > 0;
    if (!g_file_test(journal, G_FILE_TEST_IS_DIR)) {
        if (is_silent)
            return EXIT_SUCCESS;
        journals_remove(stem);
        return journal_report_missing("finish", options->finish, journal);
    }
    g_autoptr(GError) error = NULL;
    if (!output_claim(stem, is_parallel, &error))
        return is_silent ? EXIT_SUCCESS : failure_report(error, EXIT_FAILURE);
    enum finish_result result = is_parallel
                                    ? parallel_finish_run(&place, stem, &options->archive)
                                    : journals_finish(stem, &options->archive, (struct finish_step){.kind = STEP_ALL});
    if (result == FINISH_FOUND_NOTHING)
        report("cannot finish %s: %s holds no journal. Record the run again.", options->finish, journal);
    return result == FINISH_DONE || result == FINISH_DONE_WITHOUT_MPI ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int collect_main(const struct options *options, const char *stem)
{
    g_autofree char *journal = output_journal(stem);
    if (!g_file_test(journal, G_FILE_TEST_IS_DIR))
        return journal_report_missing("collect", options->collect, journal);
    g_autoptr(GError) error = NULL;
    struct collection collection = {0};
    if (!node_local_collect(journal, &collection, &error))
        return failure_report(error, EXIT_FAILURE);
    report("%s: moved %u journal%s to %s.", g_get_host_name(), collection.moved, plural(collection.moved), journal);
    if (collection.running > 0)
        report("%s: left %u whose process is still running. Collect again when the job has ended.", g_get_host_name(),
               collection.running);
    return collection.running > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool paths_are_one_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int snapshot_main(const struct options *options, const char *job_stem)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *stem = output_stem(options->output ? options->output : "snapshot" ANCHOR_SUFFIX, &error);
    if (!stem)
        return failure_report(error, EXIT_USAGE);
    g_autofree char *journal = output_journal(job_stem), *copy = output_journal(stem);
    if (!g_file_test(journal, G_FILE_TEST_IS_DIR)) {
        journal_report_missing("look at", options->snapshot, journal);
        return EXIT_FAILURE;
    }
    if (paths_are_one_file(journal, copy)) {
        report("the job will need the name %s itself. Give the snapshot another with -o.", options->snapshot);
        return EXIT_USAGE;
    }
    if (!output_prepare(stem, NULL, &error))
        return failure_report(error, EXIT_FAILURE);
    if (!snapshot_copy(journal, copy, &error)) {
        journals_remove(stem);
        return failure_report(error, EXIT_FAILURE);
    }
    enum finish_result result = journals_finish(stem, &options->archive, (struct finish_step){.kind = STEP_ALL});
    if (result == FINISH_FOUND_NOTHING) {
        journals_remove(stem);
        report("%s holds no journal yet. Try again when the program has started, and with --journal-dir on one of "
               "its nodes.",
               journal);
    }
    return result == FINISH_DONE || result == FINISH_DONE_WITHOUT_MPI ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int options_run(const struct options *options)
{
    if (options->version) {
        puts("tracerec " PRODUCT_VERSION);
        return EXIT_SUCCESS;
    }
    g_autoptr(GError) error = NULL;
    const char *anchor = options->finish ?: options->collect ?: options->snapshot ?: options->output;
    g_autofree char *stem = output_stem(anchor ? anchor : "trace" ANCHOR_SUFFIX, &error);
    if (!stem)
        return failure_report(error, EXIT_USAGE);
    if (options->snapshot)
        return snapshot_main(options, stem);
    if (options->finish)
        return finish_main(options, stem);
    return options->collect ? collect_main(options, stem) : recording_run(options, stem);
}

int main(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[1], AGENT_OPTION) == 0)
        return agent_main(argv + 2);
    if (argc == 4 && strcmp(argv[1], FILTER_HELPER_OPTION) == 0)
        return filter_helper_main(argv[2], argv[3]);
    if (argc == 3 && strcmp(argv[1], NODE_BUFFERS_HELPER_OPTION) == 0)
        return node_buffers_helper_main(argv[2]);

    setlocale(LC_CTYPE, "");
    static struct options options;
    g_autoptr(GError) error = NULL;
    if (options_parse(&options, argc, argv, &error))
        return options_run(&options);
    report("%s. See tracerec --help.", error->message);
    return EXIT_USAGE;
}
