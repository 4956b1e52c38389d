#include "recorder/launcher/markers.h"

#include "recorder/common/report.h"
#include "recorder/finisher/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int marker_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

char *job_path(const struct job_place *place, const char *stem, const char *infix)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, place->job, -1);
    return g_strdup_printf("%s" JOURNAL_FOLDER_SUFFIX "%s%.12s", stem, infix, digest);
}

/* Of two groups of ranks, the one that ends first leaves a marker, and the other goes on for both. */
enum end_order markers_note_end(const struct job_place *place, const char *folder)
{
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
        return failure ? END_ORDER_UNKNOWN : ENDED_EARLIER;
    }
    return ENDED_LAST;
}
