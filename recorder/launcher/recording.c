#include "recorder/launcher/recording.h"

#include "recorder/common/command_text.h"
#include "recorder/common/report.h"
#include "recorder/finisher/node_local.h"
#include "recorder/finisher/output.h"
#include "recorder/format/description.h"
#include "recorder/format/functions.h"
#include "recorder/launcher/command.h"
#include "recorder/launcher/diagnosis.h"
#include "recorder/launcher/environment.h"
#include "recorder/launcher/rank_launchers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static void recording_finish(const struct options *options, const char *stem)
{
    signal(SIGPIPE, SIG_IGN);
    if (options->no_finish) {
        finish_advise(stem, &options->archive, "the journals are kept. To write the archive");
        return;
    }
    enum finish_result result = journals_finish(stem, &options->archive, (struct finish_step){.kind = STEP_ALL});
    if (result == FINISH_DONE_WITHOUT_MPI)
        diagnosis_report(options->command);
    if (result != FINISH_FOUND_NOTHING)
        return;
    journals_remove(stem);
    if (!diagnosis_report(options->command))
        report("nothing was recorded: no process called MPI_Init with LD_PRELOAD intact and a journal that it could "
               "write. Launchers, shells and system utilities are left out. See the messages above, if any.");
}

/*
 * Returns when the pipe closes. Only a batch system finds this process to send it SIGTERM. SIGKILL may follow at any
 * moment, so the advice cannot wait for the rank's end. SIGTERM then stays blocked, for Slurm sends it twice.
 */
static void rank_await_end(const struct options *options, const char *stem, const struct job_place *place, int end_fd)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct pollfd events[] = {{end_fd, POLLIN, 0}, {signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0}};
    while (poll(events, G_N_ELEMENTS(events), -1) < 0 && errno == EINTR)
        continue;
    if (!events[1].revents)
        sigprocmask(SIG_UNBLOCK, &signals, NULL);
    else if (place->rank == 0)
        finish_advise(stem, &options->archive, "the job was told to end. If that leaves no archive");
    while (read(end_fd, &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    close(events[1].fd);
}

/*
 * When one rank fails, launchers kill the process groups of all. So what follows a rank's end is done by a process in
 * a session of its own, which learns of that end when `end_pipe` closes.
 */
static G_NORETURN void rank_watcher_main(const struct options *options, const char *stem, const struct job_place *place,
                                         const int end_pipe[2])
{
    setsid();
    signal(SIGPIPE, SIG_IGN);
    close(end_pipe[1]);
    rank_await_end(options, stem, place, end_pipe[0]);

    g_autofree char *journal = output_journal(stem);
    g_autoptr(GError) error = NULL;
    if (!node_local_collect(journal, &(struct collection){0}, &error))
        report("warning: %s", error->message);
    if (rank_launchers_leave(place, stem))
        recording_finish(options, stem);
    _exit(EXIT_SUCCESS);
}

static int rank_run(const struct command *command, const struct options *options, const char *stem,
                    const struct job_place *place)
{
    int end_pipe[2] = {-1, -1};
    pid_t watcher = pipe2(end_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (watcher == 0)
        rank_watcher_main(options, stem, place, end_pipe);
    if (watcher < 0)
        report("cannot start a process: %s. Write the archive with --finish once the job has ended.",
               g_strerror(errno));
    close(end_pipe[0]);
    int wait_status = command_run(command);
    close(end_pipe[1]);
    if (watcher > 0)
        waitpid(watcher, NULL, 0);
    return wait_status;
}

static bool nesting_check(GError **error)
{
    return !g_getenv(JOURNAL_FOLDER_VARIABLE) ||
           error_set(error, "this already runs under tracerec. Remove one of the two.");
}

/* All hosts see the journal folder. The ranks' launchers may write the copy at the same time, each in one step. */
static bool filter_publish(GBytes *contents, const char *stem, GError **error)
{
    if (!contents)
        return true;
    g_autofree char *journal = output_journal(stem);
    g_autofree char *path = g_build_filename(journal, FILTER_FILE_NAME, NULL);
    size_t size;
    const char *bytes = g_bytes_get_data(contents, &size);
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_set_contents(path, size ? bytes : "", size, error);
}

/* The archive can do without it, so a full disk is left for the processes to report. */
static void command_publish(char **words, const char *stem)
{
    g_autofree char *journal = output_journal(stem);
    g_autofree char *path = g_build_filename(journal, COMMAND_FILE_NAME, NULL);
    g_autofree char *text = command_text(words);
    g_file_set_contents(path, text, -1, NULL);
}

int recording_run(const struct options *options, const char *stem)
{
    struct job_place place;
    struct command command = {.is_rank = job_place_read(&place)};
    int status = command_find_program(&command, options->command[0]);
    if (status != 0)
        return status;

    bool has_other_ranks = command.is_rank && place.size > 1;
    g_autoptr(GError) error = NULL;
    g_autofree char *library_folder = nesting_check(&error) ? library_folder_find(&error) : NULL;
    if (!library_folder ||
        !(has_other_ranks ? rank_launchers_join(&place, stem, options, &error)
                          : output_prepare(stem, options->journal_dir, &error)) ||
        !filter_publish(options->filter_contents, stem, &error)) {
        report("%s", error->message);
        g_free(command.program);
        return EXIT_FAILURE;
    }

    if (!has_other_ranks || place.rank == 0)
        command_publish(options->command, stem);
    command.journal = output_journal(stem);
    command.words = command_keep_preload(options, library_folder);
    command.environment = environment_build(options, library_folder, stem);
    int wait_status = has_other_ranks ? rank_run(&command, options, stem, &place) : command_run(&command);
    if (!has_other_ranks)
        recording_finish(options, stem);
    command_exit_alike(wait_status);
}
