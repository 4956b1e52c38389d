#include "recorder/launcher/parallel_finish.h"

#include "recorder/common/report.h"
#include "recorder/finisher/output.h"
#include "recorder/launcher/markers.h"
#include "recorder/launcher/transcript.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct parallel_finish {
    const struct job_place *place;
    const char *stem;
    const struct archive_options *options;
    char *job_folder;
    char *folder; /* of this attempt */
};

static char *parallel_path(const struct parallel_finish *finish, const char *kind, uint32_t rank)
{
    return g_strdup_printf("%s/%s-%u", finish->folder, kind, rank);
}

/* Returns 0 or an errno. A marker that exists belongs to an earlier attempt within the same job. */
static int parallel_note_arrival(struct parallel_finish *finish)
{
    int failure = EEXIST;
    for (unsigned attempt = 1; failure == EEXIST; attempt++) {
        g_free(finish->folder);
        finish->folder = g_strdup_printf("%s/%u-%u", finish->job_folder, finish->place->size, attempt);
        g_autofree char *arrival = parallel_path(finish, "seat", finish->place->rank);
        if (g_mkdir_with_parents(finish->folder, 0777) != 0)
            return errno;
        failure = marker_create(arrival);
    }
    return failure;
}

/* What the jobs that failed have left may be as large as the archive. */
static void parallel_clear_other_jobs(const struct parallel_finish *finish)
{
    g_autofree char *parent = g_path_get_dirname(finish->job_folder);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (strcmp(name, basename(finish->job_folder)) != 0)
            folder_remove(path);
    }
}

/* Only the first process to fail speaks. Where not even a marker can be made, each does. */
static bool parallel_claim_failure(const struct parallel_finish *finish)
{
    g_autofree char *marker = g_build_filename(finish->folder, "failed", NULL);
    return marker_create(marker) != EEXIST;
}

static void parallel_advise(const struct parallel_finish *finish)
{
    finish_advise(finish->stem, finish->options, "the journals are kept. To try again");
}

/* A process in a session of its own speaks for this one if it is killed: then `end_pipe` closes without a word. */
static G_NORETURN void watcher_main(const struct parallel_finish *finish, const int end_pipe[2])
{
    setsid();
    close(end_pipe[1]);
    if (read(end_pipe[0], &(char){0}, 1) == 0 && parallel_claim_failure(finish)) {
        report("process %u of the %u that write the archive was killed, on %s.", finish->place->rank,
               finish->place->size, g_get_host_name());
        parallel_advise(finish);
    }
    _exit(EXIT_SUCCESS);
}

/* Were one process never to come, all others would end well, with no archive. */
static bool parallel_await_neighbour(const struct parallel_finish *finish, GError **error)
{
    uint32_t neighbour = (finish->place->rank + 1) % finish->place->size;
    g_autofree char *arrival = parallel_path(finish, "seat", neighbour);
    gint64 deadline = g_get_monotonic_time() + MARKER_TIMEOUT_US;
    for (; !g_file_test(arrival, G_FILE_TEST_EXISTS); g_usleep(MARKER_POLL_US))
        if (g_get_monotonic_time() > deadline)
            return error_set(error,
                             "process %u of the launcher's %u has not joined in. All must run --finish, and see "
                             "%s" JOURNAL_FOLDER_SUFFIX ". To finish in one of them, run it under env -i.",
                             neighbour, finish->place->size, finish->stem);
    return true;
}

static enum end_order parallel_submit_share(const struct parallel_finish *finish, const struct transcript *transcript)
{
    g_autofree char *path = parallel_path(finish, "messages", finish->place->rank);
    g_autofree char *messages = transcript_read(transcript);
    g_autoptr(GError) error = NULL;
    if ((!*messages || g_file_set_contents(path, messages, -1, &error)) && parallel_await_neighbour(finish, &error))
        return markers_note_end(finish->place, finish->folder);
    report("%s", error->message);
    return END_ORDER_UNKNOWN;
}

static void parallel_gather_messages(const struct parallel_finish *finish, GString *messages)
{
    for (uint32_t rank = 0; rank < finish->place->size; rank++) {
        g_autofree char *path = parallel_path(finish, "messages", rank);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_string_append(messages, text);
    }
}

static enum finish_result parallel_work(const struct parallel_finish *finish, struct transcript *transcript)
{
    if (finish->place->rank == 0)
        parallel_clear_other_jobs(finish);
    struct finish_step step = {STEP_CONVERT_SHARE, {finish->place->rank, finish->place->size}, finish->folder};
    enum finish_result result = journals_finish(finish->stem, finish->options, step);
    enum end_order order = result == FINISH_DONE ? parallel_submit_share(finish, transcript) : ENDED_EARLIER;
    g_autoptr(GString) messages = g_string_new(NULL);
    if (order == END_ORDER_UNKNOWN) {
        parallel_advise(finish);
        result = FINISH_FAILED;
    } else if (order == ENDED_LAST) {
        parallel_gather_messages(finish, messages);
        step.kind = STEP_JOIN_SHARES;
        result = journals_finish(finish->stem, finish->options, step);
    }

    g_autofree char *own = transcript_end(transcript);
    g_string_append(messages, own);
    if (order == ENDED_LAST || (result == FINISH_FAILED && parallel_claim_failure(finish)))
        transcript_print(messages->str);
    return result;
}

static enum finish_result parallel_work_watched(const struct parallel_finish *finish)
{
    int end_pipe[2] = {-1, -1};
    pid_t watcher = pipe2(end_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (watcher == 0)
        watcher_main(finish, end_pipe);

    struct transcript transcript;
    enum finish_result result = FINISH_FAILED;
    if (watcher > 0 && transcript_begin(&transcript)) {
        result = parallel_work(finish, &transcript);
    } else {
        report("cannot start writing the archive: %s", g_strerror(errno));
        parallel_advise(finish);
    }
    if (watcher > 0 && write(end_pipe[1], "", 1) == 1)
        waitpid(watcher, NULL, 0);
    close(end_pipe[0]);
    close(end_pipe[1]);
    return result;
}

enum finish_result parallel_finish_run(const struct job_place *place, const char *stem,
                                       const struct archive_options *options)
{
    struct parallel_finish finish = {place, stem, options,
                                     .job_folder = job_path(place, stem, "/" SHARES_FOLDER_NAME "/")};
    int failure = parallel_note_arrival(&finish);
    if (failure) {
        report("cannot write in %s: %s", finish.folder, g_strerror(failure));
        parallel_advise(&finish);
    }
    enum finish_result result = failure ? FINISH_FAILED : parallel_work_watched(&finish);
    g_free(finish.folder);
    g_free(finish.job_folder);
    return result;
}
