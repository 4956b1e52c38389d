#include "recorder/finisher/node_local.h"

#include "recorder/common/node_folder.h"
#include "recorder/common/report.h"
#include "recorder/finisher/journal/process.h"
#include "recorder/finisher/node_buffers.h"
#include "recorder/finisher/output.h"
#include "recorder/format/budget.h"
#include "recorder/format/launch.h"
#include "recorder/format/samples.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LINK_NAME "node-local"
#define FOLDER_PREFIX "tracerec-"

bool node_local_create(const char *journal, const char *parent, GError **error)
{
    g_autofree char *absolute = path_make_absolute(parent);
    g_autofree char *folder = g_build_filename(absolute, FOLDER_PREFIX "XXXXXX", NULL);
    if (g_mkdir_with_parents(absolute, 0777) != 0 || !g_mkdtemp_full(folder, 0777))
        return error_set(error, "cannot create a folder in %s: %s. Give --journal-dir a writable place.", parent,
                         g_strerror(errno));
    g_autofree char *link = g_build_filename(journal, LINK_NAME, NULL);
    if (symlink(folder, link) != 0)
        return error_set(error, "cannot create %s: %s", link, g_strerror(errno));
    node_folder_mark(folder, journal);
    return true;
}

/* The folder will be deleted, so one that does not have our kind of name is not taken. */
char *node_local_find(const char *journal)
{
    g_autofree char *link = g_build_filename(journal, LINK_NAME, NULL);
    g_autofree char *folder = g_file_read_link(link, NULL);
    return folder && g_pattern_match_simple(FOLDER_PREFIX "??????", basename(folder)) ? g_steal_pointer(&folder) : NULL;
}

char *node_local_find_uncollected(const char *journal)
{
    g_autofree char *folder = node_local_find(journal);
    g_autoptr(GDir) listing = folder ? g_dir_open(journal, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *twin = g_build_filename(folder, name, NULL);
        if (!g_str_has_suffix(name, NODE_MARKER_SUFFIX) || g_file_test(twin, G_FILE_TEST_EXISTS))
            continue;
        char *host = g_strndup(name, strlen(name) - strlen(NODE_MARKER_SUFFIX));
        char *pid = strrchr(host, '.');
        if (pid)
            *pid = '\0';
        return host;
    }
    return NULL;
}

static void folder_retire(const char *folder, const char *journal)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, NODE_MARKER_SUFFIX))
            continue;
        g_autofree char *marker = g_build_filename(journal, name, NULL);
        g_autofree char *twin = g_build_filename(folder, name, NULL);
        unlink(marker);
        unlink(twin);
    }
    rmdir(folder);
}

/* Through a second name, so that no file is there in part. */
static bool file_copy(const char *path, const char *folder, GError **error)
{
    g_autofree char *target = g_build_filename(folder, basename(path), NULL);
    g_autofree char *partial = g_strconcat(target, ".part", NULL);
    int from = open(path, O_RDONLY | O_CLOEXEC);
    int to = from < 0 ? -1 : open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    enum { PIECE = 1 << 20 };
    g_autofree char *piece = g_malloc(PIECE);
    ssize_t size = to < 0 ? -1 : 1;
    while (size > 0 && (size = read(from, piece, PIECE)) > 0)
        if ((errno = ENOSPC, write(to, piece, size) != size))
            size = -1;
    /* A network file system may report a full disk only at the close. */
    bool copied = size == 0 && close(to) == 0 && rename(partial, target) == 0;
    if (!copied) {
        error_set(error, "cannot copy %s to %s: %s", path, folder, g_strerror(errno));
        unlink(partial);
    }
    if (size != 0 && to >= 0)
        close(to);
    if (from >= 0)
        close(from);
    return copied;
}

static void paths_add_existing(GPtrArray *paths, const struct process *process, uint32_t thread, const char *suffix)
{
    g_autofree char *path = process_file_path(process, thread, suffix);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(paths, g_steal_pointer(&path));
}

/* A thread may have no samples, and the main thread may have nothing else. */
static void paths_add_samples(GPtrArray *paths, const struct process *process, uint32_t thread)
{
    paths_add_existing(paths, process, thread, JOURNAL_SAMPLES_SUFFIX);
    paths_add_existing(paths, process, thread, JOURNAL_SAMPLES_SUFFIX JOURNAL_TAIL_SUFFIX);
}

/* The process file is the last to come and the first to go, so wherever it is, its threads' files are too. */
static bool process_move(const struct process *process, const char *journal, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < process->threads->len; i++) {
        const struct journal_thread *thread = process->threads->pdata[i];
        g_ptr_array_add(paths, process_file_path(process, thread->number, JOURNAL_THREAD_SUFFIX));
        paths_add_existing(paths, process, thread->number, JOURNAL_THREAD_SUFFIX JOURNAL_TAIL_SUFFIX);
        if (thread->number > 0)
            paths_add_samples(paths, process, thread->number);
    }
    paths_add_samples(paths, process, 0);
    paths_add_samples(paths, process, JOURNAL_RELEASES_THREAD);
    g_ptr_array_add(paths, g_strconcat(process->path_stem, JOURNAL_PROCESS_SUFFIX, NULL));
    for (guint i = 0; i < paths->len; i++)
        if (!file_copy(paths->pdata[i], journal, error))
            return false;
    for (guint i = paths->len; i-- > 0;)
        unlink(paths->pdata[i]);
    g_autofree char *thinned = g_strconcat(process->path_stem, JOURNAL_THINNED_SUFFIX, NULL);
    unlink(thinned);
    return true;
}

static bool folder_collect(const char *folder, const char *journal, struct collection *collection, GError **error)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    if (!node_buffers_collect(folder, &(struct collection){0}, error) || !processes_read(processes, folder, error))
        return false;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        enum process_liveness liveness = process_liveness(process);
        /* The folder may be shared after all, and then holds the open journals of other nodes. */
        if (!process->identity ||
            (liveness == PROCESS_OUT_OF_SIGHT && strcmp(process->identity->host, g_get_host_name()) != 0))
            continue;
        if (liveness == PROCESS_RUNNING || process->has_buffers_on_node) {
            collection->running++;
            continue;
        }
        if (!process_move(process, journal, error))
            return false;
        collection->moved++;
    }
    if (collection->running == 0)
        folder_retire(folder, journal);
    return true;
}

bool node_local_collect(const char *journal, struct collection *collection, GError **error)
{
    g_autofree char *folder = node_local_find(journal);
    if (!folder)
        return node_buffers_collect(journal, collection, error);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || error_set(error, "cannot read %s: %s", folder, g_strerror(errno));
    flock(fd, LOCK_EX);
    bool collected = !g_file_test(folder, G_FILE_TEST_EXISTS) || folder_collect(folder, journal, collection, error);
    close(fd);
    if (!collected)
        g_prefix_error(error, "journals remain in %s on %s, for --collect to try again: ", folder, g_get_host_name());
    return collected;
}
