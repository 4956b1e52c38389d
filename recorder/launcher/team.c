#include "recorder/launcher/team.h"

#include "recorder/finisher/output.h"
#include "recorder/finisher/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { JOIN_PATIENCE_US = 60 * G_USEC_PER_SEC, JOIN_POLL_US = 50000 };

/* Returns 0 or an errno. */
static int marker_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static char *job_path(const struct job_place *place, const char *stem, const char *infix)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, place->job, -1);
    return g_strdup_printf("%s" JOURNAL_FOLDER_SUFFIX "%s%.12s", stem, infix, digest);
}

/* Its presence tells this job's journals from an earlier job's. */
static char *team_folder(const struct job_place *place, const char *stem)
{
    return job_path(place, stem, "/team-");
}

/* Prepares the output unless another rank is doing so, or has done so. */
static bool team_try_prepare(const struct job_place *place, const char *stem, const struct options *options,
                             GError **error)
{
    g_autofree char *turn = job_path(place, stem, ".turn-");
    int failure = marker_create(turn);
    if (failure)
        return failure == EEXIST ||
               error_set(error, "cannot create %s: %s. Choose a place in a writable folder with -o.", turn,
                         g_strerror(failure));
    g_autofree char *folder = team_folder(place, stem);
    bool prepared = g_file_test(folder, G_FILE_TEST_IS_DIR);
    if (!prepared && output_prepare(stem, options->journal_dir, error)) {
        output_share(stem);
        prepared = mkdir(folder, 0777) == 0 || error_set(error, "cannot create %s: %s", folder, g_strerror(errno));
    }
    unlink(turn);
    return prepared;
}

/* A seat that is taken belongs to an earlier program of the same job. We wait for its archive to be finished. */
bool team_join(const struct job_place *place, const char *stem, const struct options *options, GError **error)
{
    g_autofree char *folder = team_folder(place, stem);
    g_autofree char *seat = g_strdup_printf("%s/%u", folder, place->rank);
    gint64 deadline = g_get_monotonic_time() + JOIN_PATIENCE_US;
    for (int failure; (failure = marker_create(seat)) != 0; g_usleep(JOIN_POLL_US)) {
        if (failure != ENOENT && failure != ENOTDIR && failure != EEXIST)
            return error_set(error, "cannot create %s: %s. Choose another place with -o.", seat, g_strerror(failure));
        if (failure != EEXIST && !team_try_prepare(place, stem, options, error))
            return false;
        if (g_get_monotonic_time() > deadline)
            return error_set(
                error,
                "%s" JOURNAL_FOLDER_SUFFIX
                " is still in use by a job of this name. Complete it with --finish, or choose another name with -o.",
                stem);
    }
    output_share(stem);
    return true;
}

/* A knock-out: of two groups of ranks, the one that ends first leaves a marker, and the other goes on for both. */
bool team_leave(const struct job_place *place, const char *stem)
{
    g_autofree char *folder = team_folder(place, stem);
    for (uint64_t width = 1; width < place->size; width *= 2) {
        uint64_t first = place->rank - place->rank % (2 * width);
        if (first + width >= place->size)
            continue;
        g_autofree char *marker =
            g_strdup_printf("%s/%" G_GUINT64_FORMAT "+%" G_GUINT64_FORMAT, folder, first, 2 * width);
        int failure = marker_create(marker);
        if (failure == EEXIST)
            continue;
        if (failure)
            report("cannot create %s: %s. Write the archive with --finish once the job has ended.", marker,
                   g_strerror(failure));
        return false;
    }
    return true;
}
