#include "recorder/finisher/output.h"

#include "recorder/common/report.h"
#include "recorder/finisher/node_local.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* An archive is complete once its anchor is there, so the anchor is the first to go and the last to come. */
static const char *const part_suffixes[] = {ANCHOR_SUFFIX, ".def", "", JOURNAL_FOLDER_SUFFIX};
enum { ARCHIVE_PARTS = 3, ALL_PARTS = 4 };

/* Leaves room for a suffix and a number within a file name. */
enum { STEM_NAME_MAX = NAME_MAX - 32 };

char *output_stem(const char *anchor, GError **error)
{
    if (g_str_has_suffix(anchor, ANCHOR_SUFFIX)) {
        /* A leading dash would make the suggested commands take the path for an option. */
        g_autofree char *stem = g_strdup_printf("%s%.*s", anchor[0] == '-' ? "./" : "",
                                                (int)(strlen(anchor) - strlen(ANCHOR_SUFFIX)), anchor);
        const char *name = basename(stem);
        if (strlen(name) > STEM_NAME_MAX) {
            error_set(error, "the archive's name is longer than %d bytes. Choose a shorter one.", STEM_NAME_MAX);
            return NULL;
        }
        if (*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return g_steal_pointer(&stem);
    }
    error_set(error, "'%s' cannot name an archive. Give it the form NAME" ANCHOR_SUFFIX ".", anchor);
    return NULL;
}

char *output_journal(const char *stem)
{
    return g_strconcat(stem, JOURNAL_FOLDER_SUFFIX, NULL);
}

char *path_make_absolute(const char *path)
{
    g_autofree char *current = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(current, path, NULL);
}

static bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool folder_holds_only_locations(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return false;
    for (const char *name; (name = g_dir_read_name(folder));)
        if (!g_regex_match_simple("^[0-9]+\\.(evt|def|snap)$", name, 0, 0))
            return false;
    return true;
}

static bool part_move(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 || error_set(error, "cannot move %s to %s: %s", from, to, g_strerror(errno));
}

static char *aside_folder_create(const char *stem, GError **error)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s.old-%u", stem, number);
        if (mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            error_set(error, "cannot create %s for the earlier archive: %s. Choose another place with -o.", path,
                      g_strerror(errno));
            return NULL;
        }
    }
}

/* The parts keep their names, in a folder of their own, because OTF2 finds them by the anchor's name. */
static bool output_move_aside(const char *stem, int part_count, GError **error)
{
    if (path_exists(stem) && !folder_holds_only_locations(stem))
        return error_set(error,
                         "the archive needs the name %s for its folder, and something else has that name. "
                         "Move that away, or choose another name with -o.",
                         stem);

    g_autofree char *aside = NULL;
    for (int i = 0; i < part_count; i++) {
        g_autofree char *from = g_strconcat(stem, part_suffixes[i], NULL);
        if (!path_exists(from))
            continue;
        if (!aside && !(aside = aside_folder_create(stem, error)))
            return false;
        g_autofree char *to = g_build_filename(aside, basename(from), NULL);
        if (!part_move(from, to, error))
            return false;
    }
    if (aside)
        report("moved the earlier %s" ANCHOR_SUFFIX " to %s/", stem, aside);
    return true;
}

/* The descriptor stays open, and with it the lock. A file system without locks goes unguarded. */
static int lock_fd = -1;

bool output_claim(const char *stem, bool is_shared, GError **error)
{
    g_autofree char *journal = output_journal(stem);
    close(lock_fd);
    lock_fd = open(journal, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return lock_fd < 0 || flock(lock_fd, (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(error, "another tracerec is at work in %s. Wait for it, or record under another name with -o.",
                     journal);
}

bool output_prepare(const char *stem, const char *journal_dir, GError **error)
{
    if (!output_claim(stem, false, error) || !output_move_aside(stem, ALL_PARTS, error))
        return false;
    g_autofree char *journal = output_journal(stem);
    if (mkdir(journal, 0777) != 0)
        return error_set(error, "cannot create %s: %s. Choose a place in a writable folder with -o.", journal,
                         g_strerror(errno));
    if (journal_dir && !node_local_create(journal, journal_dir, error)) {
        rmdir(journal);
        return false;
    }
    return output_claim(stem, false, error);
}

static uint64_t path_size(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    struct stat status;
    if (!folder)
        return stat(path, &status) == 0 ? status.st_size : 0;
    uint64_t size = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        size += path_size(entry);
    }
    return size;
}

bool output_publish(const char *stem, const char *staging, struct output_size *size, GError **error)
{
    if (!output_move_aside(stem, ARCHIVE_PARTS, error))
        return false;
    *size = (struct output_size){0};
    for (int i = ARCHIVE_PARTS; i-- > 0;) {
        g_autofree char *to = g_strconcat(stem, part_suffixes[i], NULL);
        g_autofree char *from = g_build_filename(staging, basename(to), NULL);
        uint64_t part_size = path_size(from);
        size->total += part_size;
        size->events += *part_suffixes[i] ? 0 : part_size;
        if (!part_move(from, to, error))
            return false;
    }
    rmdir(staging);
    return true;
}

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

void folder_remove(const char *path)
{
    if (nftw(path, entry_remove, 8, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        report("warning: cannot remove %s: %s", path, g_strerror(errno));
}
