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

struct crew {
    const struct job_place *place;
    const char *stem;
    const struct archive_options *options;
    char *job_folder;
    char *folder; /* of this attempt */
};

static char *crew_path(const struct crew *crew, const char *kind, uint32_t rank)
{
    return g_strdup_printf("%s/%s-%u", crew->folder, kind, rank);
}

/* Returns 0 or an errno. A seat that is taken belongs to an earlier attempt within the same job. */
static int crew_take_seat(struct crew *crew)
{
    int failure = EEXIST;
    for (unsigned attempt = 1; failure == EEXIST; attempt++) {
        g_free(crew->folder);
        crew->folder = g_strdup_printf("%s/%u-%u", crew->job_folder, crew->place->size, attempt);
        g_autofree char *seat = crew_path(crew, "seat", crew->place->rank);
        if (g_mkdir_with_parents(crew->folder, 0777) != 0)
            return errno;
        failure = marker_create(seat);
    }
    return failure;
}

/* What the jobs that failed have left may be as large as the archive. */
static void crew_clear_other_jobs(const struct crew *crew)
{
    g_autofree char *parent = g_path_get_dirname(crew->job_folder);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (strcmp(name, basename(crew->job_folder)) != 0)
            folder_remove(path);
    }
}

/* Only the first process to fail speaks. Where not even a marker can be made, each does. */
static bool crew_claim_failure(const struct crew *crew)
{
    g_autofree char *marker = g_build_filename(crew->folder, "failed", NULL);
    return marker_create(marker) != EEXIST;
}

static void crew_advise(const struct crew *crew)
{
    finish_advise(crew->stem, crew->options, "the journals are kept. To try again");
}

/* A process in a session of its own speaks for this one if it is killed: then `leash` closes without a word. */
static G_NORETURN void watcher_main(const struct crew *crew, const int leash[2])
{
    setsid();
    close(leash[1]);
    if (read(leash[0], &(char){0}, 1) == 0 && crew_claim_failure(crew)) {
        report("process %u of the %u that write the archive was killed, on %s.", crew->place->rank, crew->place->size,
               g_get_host_name());
        crew_advise(crew);
    }
    _exit(EXIT_SUCCESS);
}

/* Were one process never to come, all others would end well, with no archive. */
static bool crew_await_neighbour(const struct crew *crew, GError **error)
{
    uint32_t neighbour = (crew->place->rank + 1) % crew->place->size;
    g_autofree char *seat = crew_path(crew, "seat", neighbour);
    gint64 deadline = g_get_monotonic_time() + MARKER_PATIENCE_US;
    for (; !g_file_test(seat, G_FILE_TEST_EXISTS); g_usleep(MARKER_POLL_US))
        if (g_get_monotonic_time() > deadline)
            return error_set(error,
                             "process %u of the launcher's %u has not joined in. All must run --finish, and see "
                             "%s" JOURNAL_FOLDER_SUFFIX ". To finish in one of them, run it under env -i.",
                             neighbour, crew->place->size, crew->stem);
    return true;
}

static enum knockout crew_hand_in(const struct crew *crew, const struct transcript *transcript)
{
    g_autofree char *path = crew_path(crew, "messages", crew->place->rank);
    g_autofree char *messages = transcript_read(transcript);
    g_autoptr(GError) error = NULL;
    if ((!*messages || g_file_set_contents(path, messages, -1, &error)) && crew_await_neighbour(crew, &error))
        return knockout_play(crew->place, crew->folder);
    report("%s", error->message);
    return KNOCKOUT_FAILED;
}

static void crew_gather_messages(const struct crew *crew, GString *messages)
{
    for (uint32_t rank = 0; rank < crew->place->size; rank++) {
        g_autofree char *path = crew_path(crew, "messages", rank);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_string_append(messages, text);
    }
}

static enum finish_result crew_work(const struct crew *crew, struct transcript *transcript)
{
    if (crew->place->rank == 0)
        crew_clear_other_jobs(crew);
    struct share share = {crew->place->rank, crew->place->size};
    enum finish_result result = journals_convert_share(crew->stem, crew->options, share, crew->folder);
    enum knockout standing = result == FINISH_DONE ? crew_hand_in(crew, transcript) : KNOCKOUT_EARLIER;
    g_autoptr(GString) messages = g_string_new(NULL);
    if (standing == KNOCKOUT_FAILED) {
        crew_advise(crew);
        result = FINISH_FAILED;
    } else if (standing == KNOCKOUT_LAST) {
        crew_gather_messages(crew, messages);
        result = journals_join_shares(crew->stem, crew->options, share.count, crew->folder);
    }

    g_autofree char *own = transcript_end(transcript);
    g_string_append(messages, own);
    if (standing == KNOCKOUT_LAST || (result == FINISH_FAILED && crew_claim_failure(crew)))
        transcript_print(messages->str);
    return result;
}

static enum finish_result crew_work_watched(const struct crew *crew)
{
    int leash[2] = {-1, -1};
    pid_t watcher = pipe2(leash, O_CLOEXEC) == 0 ? fork() : -1;
    if (watcher == 0)
        watcher_main(crew, leash);

    struct transcript transcript;
    enum finish_result result = FINISH_FAILED;
    if (watcher > 0 && transcript_begin(&transcript)) {
        result = crew_work(crew, &transcript);
    } else {
        report("cannot start writing the archive: %s", g_strerror(errno));
        crew_advise(crew);
    }
    if (watcher > 0 && write(leash[1], "", 1) == 1)
        waitpid(watcher, NULL, 0);
    close(leash[0]);
    close(leash[1]);
    return result;
}

enum finish_result crew_finish(const struct job_place *place, const char *stem, const struct archive_options *options)
{
    struct crew crew = {place, stem, options, .job_folder = job_path(place, stem, "/" SHARES_FOLDER_NAME "/")};
    int failure = crew_take_seat(&crew);
    if (failure) {
        report("cannot write in %s: %s", crew.folder, g_strerror(failure));
        crew_advise(&crew);
    }
    enum finish_result result = failure ? FINISH_FAILED : crew_work_watched(&crew);
    g_free(crew.folder);
    g_free(crew.job_folder);
    return result;
}
