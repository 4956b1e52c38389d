#include "recorder/finisher/finish.h"

#include "config.h"
#include "recorder/common/report.h"
#include "recorder/finisher/filter/filter.h"
#include "recorder/finisher/journal/last_seen.h"
#include "recorder/finisher/node_buffers.h"
#include "recorder/finisher/node_local.h"
#include "recorder/finisher/outcome.h"
#include "recorder/finisher/snapshot.h"
#include "recorder/format/description.h"
#include "recorder/format/functions.h"
#include "recorder/format/node_buffers.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher may return while the ranks that it has killed are still dying. */
enum { DYING_TIMEOUT_US = 3 * G_USEC_PER_SEC, DYING_POLL_US = 20000 };

struct finisher {
    struct finish_step step;
    const char *stem;
    const char *journal;
    const char *node_local;       /* NULL if the run had no such folder */
    const char *uncollected_host; /* one of those that still hold journals, or NULL */
    const char *staging;          /* where an archive is written, until it is whole */
    const struct archive_options *options;
    GPtrArray *processes;
    GPtrArray *worlds;
    bool keeps_journals;
};

static void advice_report(const char *stem, const struct archive_options *options, const char *lead,
                          bool needs_collecting)
{
    g_autoptr(GString) flags = g_string_new(options->enter_leave ? "--enter-leave " : "");
    if (options->loop_depth != LOOP_DEPTH_DEFAULT)
        g_string_append_printf(flags, "--loop-depth %u ", options->loop_depth);
    for (char **folder = options->symbol_path; folder && *folder; folder++) {
        g_autofree char *word = word_quote(*folder);
        g_string_append_printf(flags, "--symbol-path %s ", word);
    }
    g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    g_autofree char *word = word_quote(anchor);
    if (needs_collecting)
        report("%s, run on each node: tracerec --collect %s", lead, word);
    report("%s, run: tracerec %s--finish %s", needs_collecting ? "after that" : lead, flags->str, word);
}

/* A thread that began while the snapshot was taken has no file in it. */
static void process_join_snapshot(struct process *process)
{
    process->is_in_snapshot = true;
    for (guint i = process->threads->len; i-- > 0;) {
        const struct journal_thread *thread = process->threads->pdata[i];
        g_autofree char *path = process_file_path(process, thread->number, JOURNAL_THREAD_SUFFIX);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            g_ptr_array_remove_index(process->threads, i);
    }
}

static bool finisher_read(struct finisher *finisher, GError **error)
{
    g_clear_pointer(&finisher->worlds, g_ptr_array_unref);
    g_ptr_array_set_size(finisher->processes, 0);
    const char *written = finisher->node_local ? finisher->node_local : finisher->journal;
    if (!node_buffers_collect(written, &(struct collection){0}, error) ||
        !processes_read(finisher->processes, finisher->journal, error))
        return false;
    if (finisher->node_local && g_file_test(finisher->node_local, G_FILE_TEST_EXISTS) &&
        !processes_read(finisher->processes, finisher->node_local, error))
        return false;
    for (guint i = 0; i < finisher->processes->len; i++) {
        last_seen_read(finisher->processes->pdata[i], finisher->journal);
        if (finisher->options->is_snapshot)
            process_join_snapshot(finisher->processes->pdata[i]);
    }
    finisher->worlds = worlds_form(finisher->processes, error);
    return finisher->worlds;
}

/* A process that is in no world, such as a script's daemon, is of no concern. */
static const struct process *worlds_find_process(const GPtrArray *worlds, enum process_liveness liveness)
{
    for (guint i = 0; i < worlds->len; i++) {
        const struct world *world = worlds->pdata[i];
        for (uint32_t rank = 0; rank < world->size; rank++)
            if (world->ranks[rank] && process_liveness(world->ranks[rank]) == liveness)
                return world->ranks[rank];
    }
    return NULL;
}

/* Until its buffers are saved, its files may not even show that it has a part in the run. */
static const struct process *finisher_find_unsaved(const struct finisher *finisher)
{
    for (guint i = 0; i < finisher->processes->len; i++) {
        const struct process *process = finisher->processes->pdata[i];
        if (process->has_buffers_on_node && process->identity && process_liveness(process) != PROCESS_RUNNING)
            return process;
    }
    return NULL;
}

/* A process that has ended since it was read may have written more, so the last reading comes after the last end. */
static bool finisher_read_when_ended(struct finisher *finisher, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + DYING_TIMEOUT_US;
    for (; finisher_read(finisher, error); g_usleep(DYING_POLL_US)) {
        const struct process *running = worlds_find_process(finisher->worlds, PROCESS_RUNNING);
        bool is_late = g_get_monotonic_time() > deadline;
        if (!running && (is_late || !finisher_find_unsaved(finisher)))
            return finisher_read(finisher, error);
        if (is_late)
            return error_set(error, "process %u (%s) is still running. To look at a running job, use --snapshot.",
                             running->identity->pid, running->identity->program);
    }
    return false;
}

static const char *finisher_explain_missing(const struct finisher *finisher)
{
    for (guint i = 0; i < finisher->processes->len; i++)
        if (!((const struct process *)finisher->processes->pdata[i])->identity)
            return "Some journals are empty, so the disk was probably full.";
    if (finisher->options->is_snapshot)
        return "It has not started yet, or writes to another node's disk.";
    if (finisher->uncollected_host)
        return "It is probably still on another node's disk.";
    return "Such a rank never started, lost LD_PRELOAD or " JOURNAL_FOLDER_VARIABLE " on its way (as through env -i, "
           "-genvnone, --export=NONE or a container), or ran on a host that does not share this folder.";
}

static char *world_shares_folder(const struct finisher *finisher, guint number)
{
    return g_strdup_printf("%s/world-%u", finisher->step.folder, number);
}

/* A digest of all on which the processes must agree for their shares to fit together. */
static char *finisher_describe_view(const struct finisher *finisher)
{
    g_autoptr(GString) view = g_string_new(PRODUCT_VERSION);
    g_string_append_printf(view, " %d %u", finisher->options->enter_leave, finisher->options->loop_depth);
    for (guint i = 0; i < finisher->worlds->len; i++) {
        const struct world *world = finisher->worlds->pdata[i];
        for (uint32_t rank = 0; rank < world->size; rank++)
            if (world->ranks[rank])
                g_string_append_printf(view, "/%u %u %s %zu", i, rank, basename(world->ranks[rank]->path_stem),
                                       world->ranks[rank]->size);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, view->str, -1);
}

static char *share_done_path(const struct finisher *finisher, const char *view, uint32_t index)
{
    return g_strdup_printf("%s/receipt-%u-%s", finisher->step.folder, index, view);
}

static bool finisher_convert_share(const struct finisher *finisher, GError **error)
{
    for (guint i = 0; i < finisher->worlds->len; i++) {
        g_autofree char *folder = world_shares_folder(finisher, i);
        archive_write_share(finisher->worlds->pdata[i], finisher->step.share, folder, finisher->options);
    }
    g_autofree char *view = finisher_describe_view(finisher);
    g_autofree char *marker = share_done_path(finisher, view, finisher->step.share.index);
    return g_file_set_contents(marker, "", 0, error);
}

static bool finisher_check_shares(const struct finisher *finisher, GError **error)
{
    g_autofree char *view = finisher_describe_view(finisher);
    for (uint32_t i = 0; i < finisher->step.share.count; i++) {
        g_autofree char *marker = share_done_path(finisher, view, i);
        if (!g_file_test(marker, G_FILE_TEST_EXISTS))
            return error_set(error,
                             "the processes that write the archive differ in their options or in the journals that "
                             "they see. Give all the same options, once the run has ended and has been collected.");
    }
    return true;
}

static bool world_finish(struct finisher *finisher, guint number, const char *stem, GError **error)
{
    const struct world *world = finisher->worlds->pdata[number];
    g_autofree char *shares = finisher->step.kind == STEP_JOIN_SHARES ? world_shares_folder(finisher, number) : NULL;
    folder_remove(finisher->staging);
    struct archive_summary summary = shares
                                         ? archive_join(world, finisher->step.share.count, shares, finisher->staging,
                                                        basename(stem), finisher->options)
                                         : archive_write(world, finisher->staging, basename(stem), finisher->options);
    struct output_size size;
    if (!output_publish(stem, finisher->staging, &size, error))
        return false;

    outcome_warn(world, &summary, finisher_explain_missing(finisher));
    if (summary.damaged) {
        report("warning: a thread's journal is damaged, and was read up to the damage. %s is kept.", finisher->journal);
        finisher->keeps_journals = true;
    }
    outcome_report(world, &summary, size, stem);
    return true;
}

static void finisher_check_processes(struct finisher *finisher)
{
    for (guint i = 0; i < finisher->processes->len; i++) {
        const struct process *process = finisher->processes->pdata[i];
        if (process->damaged) {
            report("warning: %s" JOURNAL_PROCESS_SUFFIX " is damaged, and is read up to the damage. %s is kept.",
                   process->path_stem, finisher->journal);
            finisher->keeps_journals = true;
        }
    }
    const struct process *distant = worlds_find_process(finisher->worlds, PROCESS_OUT_OF_SIGHT);
    if (distant) {
        report("warning: processes on other hosts, such as %s, were not seen to end, so %s is kept.",
               distant->identity->host, finisher->journal);
        finisher->keeps_journals = true;
    }
}

static enum finish_result finisher_run(struct finisher *finisher, GError **error)
{
    if (!finisher_read_when_ended(finisher, error))
        return FINISH_FAILED;
    if (finisher->step.kind == STEP_CONVERT_SHARE)
        return finisher_convert_share(finisher, error) ? FINISH_DONE : FINISH_FAILED;
    if (finisher->step.kind == STEP_JOIN_SHARES && !finisher_check_shares(finisher, error))
        return FINISH_FAILED;
    finisher_check_processes(finisher);
    const GPtrArray *worlds = finisher->worlds;
    if (worlds->len == 0 && finisher->uncollected_host) {
        error_set(error, "the journals are still on other nodes, such as %s.", finisher->uncollected_host);
        return FINISH_FAILED;
    }

    for (guint i = 0; i < worlds->len; i++) {
        g_autofree char *stem = i ? g_strdup_printf("%s-%u", finisher->stem, i + 1) : g_strdup(finisher->stem);
        if (!world_finish(finisher, i, stem, error))
            return FINISH_FAILED;
    }
    if (worlds->len == 0)
        return FINISH_FOUND_NOTHING;
    const struct process *unsaved = finisher_find_unsaved(finisher);
    if (unsaved) {
        report("warning: the ends of some journals are still in " NODE_BUFFERS_PARENT " on their nodes, such as %s.",
               unsaved->identity->host);
        advice_report(finisher->stem, finisher->options, "to add them", true);
    } else if (finisher->uncollected_host) {
        report("warning: some journals are still on other nodes, such as %s.", finisher->uncollected_host);
        finish_advise(finisher->stem, finisher->options, "to add them");
    } else if (!finisher->keeps_journals) {
        journals_remove(finisher->stem);
    }
    return ((const struct world *)worlds->pdata[0])->job ? FINISH_DONE : FINISH_DONE_WITHOUT_MPI;
}

static G_NORETURN void finisher_main(struct finisher *finisher)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Going past `ulimit -f` is then an error to report. */
    signal(SIGXFSZ, SIG_IGN);
    /* With this set, libdw would ask the network about every module, where compute nodes often get no answer. */
    g_unsetenv("DEBUGINFOD_URLS");

    GError *error = NULL;
    finisher->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    enum finish_result result = finisher_run(finisher, &error);
    if (error)
        report("%s", error->message);
    g_clear_error(&error);
    exit(result);
}

/* However the child ends, the user learns how to go on, and the command's exit status is not lost. */
static enum finish_result finisher_run_in_child(struct finisher *finisher)
{
    sigset_t signals, original_mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &original_mask);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        finisher_main(finisher);
    }
    if (child < 0) {
        report("cannot start writing the archive: %s", g_strerror(errno));
        return FINISH_FAILED;
    }

    int status = W_EXITCODE(FINISH_FAILED, 0);
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(&signals, NULL);
        if (number == SIGINT || number == SIGTERM)
            kill(child, number);
    }
    /* More is to follow a share, which must be as easy to interrupt. */
    if (finisher->step.kind == STEP_CONVERT_SHARE && status == 0)
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
    if (WIFSIGNALED(status))
        report("writing the archive ended with a signal: %s", g_strsignal(WTERMSIG(status)));
    struct rlimit space;
    bool has_failed =
        !WIFEXITED(status) || WEXITSTATUS(status) > FINISH_FOUND_NOTHING || WEXITSTATUS(status) == FINISH_FAILED;
    if (has_failed && getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        report("if memory was lacking, raise ulimit -v, which is %lu.", (unsigned long)(space.rlim_cur / 1024));
    return has_failed ? FINISH_FAILED : WEXITSTATUS(status);
}

/* NULL if it is missing or damaged. */
static char *command_read(const char *journal)
{
    enum { LENGTH_MAX = 64 * 1024 };
    g_autofree char *path = g_build_filename(journal, COMMAND_FILE_NAME, NULL), *text = NULL;
    size_t length = 0;
    g_file_get_contents(path, &text, &length, NULL);
    return length > 0 && length < LENGTH_MAX && g_utf8_validate(text, -1, NULL) ? g_steal_pointer(&text) : NULL;
}

enum finish_result journals_finish(const char *stem, const struct archive_options *options, struct finish_step step)
{
    g_autofree char *journal = output_journal(stem);
    g_autofree char *node_local = node_local_find(journal);
    g_autofree char *uncollected_host = node_local_find_uncollected(journal);
    g_autofree char *staging = g_build_filename(journal, "staging", NULL);
    g_autofree char *filter_path = g_build_filename(journal, FILTER_FILE_NAME, NULL);
    g_autoptr(filter_rules) filter = filter_read(filter_path, NULL, NULL);
    struct archive_options archive = *options;
    archive.filter = filter;
    g_autofree char *command = command_read(journal);
    archive.command = command;
    g_autofree char *snapshot_marker = g_build_filename(journal, SNAPSHOT_FILE_NAME, NULL);
    archive.is_snapshot = g_file_test(snapshot_marker, G_FILE_TEST_EXISTS);
    struct finisher finisher = {step, stem, journal, node_local, uncollected_host, staging, .options = &archive};

    g_autofree char *shares = g_build_filename(journal, SHARES_FOLDER_NAME, NULL);
    if (step.kind == STEP_ALL)
        folder_remove(shares);
    enum finish_result result = finisher_run_in_child(&finisher);
    if (step.kind == STEP_JOIN_SHARES)
        folder_remove(shares);
    if (result == FINISH_FAILED && step.kind != STEP_CONVERT_SHARE)
        folder_remove(staging);
    if (result == FINISH_FAILED)
        finish_advise(stem, options, "the journals are kept. To try again");
    return result;
}

/* The folder first loses its name, so that no later --finish takes some of the journals for all. */
void journals_remove(const char *stem)
{
    g_autofree char *journal = output_journal(stem);
    g_autofree char *spent = g_strconcat(journal, ".spent", NULL);
    if (g_file_test(journal, G_FILE_TEST_IS_DIR)) {
        folder_remove(spent);
        if (rename(journal, spent) != 0)
            report("warning: cannot remove %s: %s", journal, g_strerror(errno));
    }
    g_autofree char *node_local = node_local_find(spent);
    if (node_local)
        folder_remove(node_local);
    folder_remove(spent);
}

void finish_advise(const char *stem, const struct archive_options *options, const char *lead)
{
    g_autofree char *journal = output_journal(stem);
    g_autofree char *node_local = node_local_find(journal);
    advice_report(stem, options, lead, node_local);
}
