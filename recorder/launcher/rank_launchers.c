#include "recorder/launcher/rank_launchers.h"

#include "recorder/common/report.h"
#include "recorder/finisher/output.h"
#include "recorder/launcher/markers.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its presence tells this job's journals from an earlier job's. */
static char *rank_launchers_folder(const struct job_place *place, const char *stem)
{
    return job_path(place, stem, "/team-");
}

/* Prepares the output unless another rank is doing so, or has done so. */
static bool rank_launchers_try_prepare(const struct job_place *place, const char *stem, const struct options *options,
                                       GError **error)
{
    g_autofree char *turn = job_path(place, stem, ".turn-");
    int failure = marker_create(turn);
    if (failure)
        return failure == EEXIST ||
               error_set(error, "cannot create %s: %s. Choose a place in a writable folder with -o.", turn,
                         g_strerror(failure));
    g_autofree char *folder = rank_launchers_folder(place, stem);
    bool prepared = g_file_test(folder, G_FILE_TEST_IS_DIR);
    if (!prepared && output_prepare(stem, options->journal_dir, error)) {
        output_claim(stem, true, NULL);
        prepared = mkdir(folder, 0777) == 0 || error_set(error, "cannot create %s: %s", folder, g_strerror(errno));
    }
    unlink(turn);
    return prepared;
}

/* A marker that exists belongs to an earlier program of the same job. We wait for its archive to be finished. */
bool rank_launchers_join(const struct job_place *place, const char *stem, const struct options *options, GError **error)
{
    g_autofree char *folder = rank_launchers_folder(place, stem);
    g_autofree char *arrival = g_strdup_printf("%s/%u", folder, place->rank);
    gint64 deadline = g_get_monotonic_time() + MARKER_TIMEOUT_US;
    for (int failure; (failure = marker_create(arrival)) != 0; g_usleep(MARKER_POLL_US)) {
        if (failure != ENOENT && failure != ENOTDIR && failure != EEXIST)
            return error_set(error, "cannot create %s: %s. Choose another place with -o.", arrival,
                             g_strerror(failure));
        if (failure != EEXIST && !rank_launchers_try_prepare(place, stem, options, error))
            return false;
        if (g_get_monotonic_time() > deadline)
            return error_set(
                error,
                "%s" JOURNAL_FOLDER_SUFFIX
                " is still in use by a job of this name. Complete it with --finish, or choose another name with -o.",
                stem);
    }
    output_claim(stem, true, NULL);
    return true;
}

bool rank_launchers_leave(const struct job_place *place, const char *stem)
{
    g_autofree char *folder = rank_launchers_folder(place, stem);
    return markers_note_end(place, folder) == ENDED_LAST;
}
