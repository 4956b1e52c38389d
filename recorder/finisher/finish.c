#include "recorder/finisher/finish.h"

#include "recorder/finisher/archive.h"
#include "recorder/finisher/output.h"
#include "recorder/finisher/report.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher may return while the ranks that it has killed are still dying. */
enum { DYING_PATIENCE_US = 3 * G_USEC_PER_SEC, DYING_POLL_US = 20000 };
enum { RANK_LIST_LENGTH_MAX = 60 };

struct finisher {
    const char *stem;
    const char *journal;
    const char *staging; /* where an archive is written, until it is whole */
    bool enter_leave;
    bool keeps_journals;
};

static GPtrArray *processes_read(const char *journal, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(journal, 0, error);
    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(name, JOURNAL_PROCESS_SUFFIX))
            continue;
        g_autofree char *path = g_build_filename(journal, name, NULL);
        struct process *process = process_read(path, error);
        if (!process) {
            g_prefix_error(error, "cannot read %s: ", path);
            return NULL;
        }
        g_ptr_array_add(processes, process);
    }
    return g_steal_pointer(&processes);
}

static const struct process *processes_find_running(const GPtrArray *processes)
{
    for (guint i = 0; i < processes->len; i++)
        if (process_fate(processes->pdata[i]) == PROCESS_RUNNING)
            return processes->pdata[i];
    return NULL;
}

static GPtrArray *processes_read_when_ended(const char *journal, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + DYING_PATIENCE_US;
    for (;; g_usleep(DYING_POLL_US)) {
        g_autoptr(GPtrArray) processes = processes_read(journal, error);
        const struct process *running = processes ? processes_find_running(processes) : NULL;
        if (!running)
            return g_steal_pointer(&processes);
        if (g_get_monotonic_time() > deadline) {
            error_set(error, "process %u (%s) is still running", running->identity->pid, running->identity->program);
            return NULL;
        }
    }
}

static bool rank_is_missing(const struct process *process)
{
    return !process;
}

static bool rank_was_stopped(const struct process *process)
{
    return process && process->stop;
}

static bool rank_was_cut_off(const struct process *process)
{
    return process && !process->stop && !process->exit;
}

static void world_warn_of_ranks(const struct world *world, bool (*concerns)(const struct process *), const char *text)
{
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < world->size; rank++) {
        uint32_t first = rank;
        while (rank < world->size && concerns(world->ranks[rank]))
            rank++;
        count += rank - first;
        if (rank == first || g_str_has_suffix(list->str, "..."))
            continue;
        g_string_append(list, list->len ? "," : "");
        if (list->len > RANK_LIST_LENGTH_MAX)
            g_string_append(list, "...");
        else if (rank - first == 1)
            g_string_append_printf(list, "%u", first);
        else
            g_string_append_printf(list, "%u-%u", first, rank - 1);
    }
    if (count > 0)
        report("warning: rank%s %s %s", plural(count), list->str, text);
}

static void world_warn(const struct world *world, const struct archive_summary *summary)
{
    world_warn_of_ranks(world, rank_is_missing,
                        "left no journal. A rank is not recorded if it dies before MPI_Init, or if it does not get "
                        "LD_PRELOAD and " JOURNAL_FOLDER_VARIABLE ", as on another host.");
    world_warn_of_ranks(world, rank_was_stopped, "stopped recording early; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, rank_was_cut_off, "did not exit normally; the trace goes up to the last MPI call.");
    if (summary->unknown_comm_count > 0)
        report("warning: %" PRIu64 " operation%s on inter-communicators or across worlds: timed, but not matched.",
               summary->unknown_comm_count, plural(summary->unknown_comm_count));
    if (summary->freed_receive_count > 0)
        report("warning: %" PRIu64 " receive request%s freed while active: what arrived there cannot be matched.",
               summary->freed_receive_count, plural(summary->freed_receive_count));
}

static bool world_finish(struct finisher *finisher, const struct world *world, const char *stem, GError **error)
{
    folder_remove(finisher->staging);
    struct archive_summary summary = archive_write(world, finisher->staging, basename(stem), finisher->enter_leave);
    uint64_t size;
    if (!output_publish(stem, finisher->staging, &size, error))
        return false;

    world_warn(world, &summary);
    if (summary.damaged) {
        report("warning: a thread's journal is damaged, and was read up to the damage. %s is kept.", finisher->journal);
        finisher->keeps_journals = true;
    }
    g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    g_autofree char *word = word_quote(anchor);
    g_autofree char *size_text = g_format_size(size);
    report("%u rank%s, %" PRIu64 " events, %s in %s. Next: patan %s", world->size, plural(world->size),
           summary.event_count, size_text, anchor, word);
    return true;
}

static void finisher_check_processes(struct finisher *finisher, const GPtrArray *processes)
{
    guint out_of_sight = 0;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        out_of_sight += process_fate(process) == PROCESS_OUT_OF_SIGHT;
        if (process->damaged) {
            report("warning: %s" JOURNAL_PROCESS_SUFFIX " is damaged, and is read up to the damage. %s is kept.",
                   process->path_stem, finisher->journal);
            finisher->keeps_journals = true;
        }
    }
    if (out_of_sight > 0) {
        report("warning: processes on other hosts (%u) may still be running, so %s is kept.", out_of_sight,
               finisher->journal);
        finisher->keeps_journals = true;
    }
}

static enum finish_result finisher_run(struct finisher *finisher, GError **error)
{
    g_autoptr(GPtrArray) processes = processes_read_when_ended(finisher->journal, error);
    g_autoptr(GPtrArray) worlds = processes ? worlds_form(processes, error) : NULL;
    if (!worlds)
        return FINISH_FAILED;
    finisher_check_processes(finisher, processes);

    for (guint i = 0; i < worlds->len; i++) {
        g_autofree char *stem = i ? g_strdup_printf("%s-%u", finisher->stem, i + 1) : g_strdup(finisher->stem);
        if (!world_finish(finisher, worlds->pdata[i], stem, error))
            return FINISH_FAILED;
    }
    return worlds->len > 0 ? FINISH_DONE : FINISH_FOUND_NOTHING;
}

static G_NORETURN void finisher_main(struct finisher *finisher)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Going past `ulimit -f` is then an error to report. */
    signal(SIGXFSZ, SIG_IGN);
    /* With this set, libdw would ask the network about every module, where compute nodes often get no answer. */
    g_unsetenv("DEBUGINFOD_URLS");

    GError *error = NULL;
    enum finish_result result = finisher_run(finisher, &error);
    if (error)
        report("%s", error->message);
    else if (result == FINISH_DONE && !finisher->keeps_journals)
        folder_remove(finisher->journal);
    g_clear_error(&error);
    exit(result);
}

/* However the child ends, the user learns how to go on, and the command's exit status is not lost. */
static enum finish_result finisher_run_in_child(struct finisher *finisher)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        finisher_main(finisher);

    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        report("cannot start writing the archive: %s", g_strerror(errno));
    else if (WIFSIGNALED(status))
        report("writing the archive ended with a signal: %s", g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) <= FINISH_FOUND_NOTHING)
        return WEXITSTATUS(status);
    return FINISH_FAILED;
}

enum finish_result journals_finish(const char *stem, bool enter_leave)
{
    g_autofree char *journal = g_strconcat(stem, JOURNAL_FOLDER_SUFFIX, NULL);
    g_autofree char *staging = g_build_filename(journal, "staging", NULL);
    enum finish_result result = finisher_run_in_child(&(struct finisher){stem, journal, staging, enter_leave, false});
    folder_remove(staging);
    if (result == FINISH_FAILED) {
        g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
        g_autofree char *word = word_quote(anchor);
        report("the journals are kept. When that is resolved, run: tracerec %s--finish %s",
               enter_leave ? "--enter-leave " : "", word);
    }
    return result;
}
