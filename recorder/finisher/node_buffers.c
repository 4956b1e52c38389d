#include "recorder/finisher/node_buffers.h"

#include "recorder/common/report.h"
#include "recorder/finisher/output.h"
#include "recorder/format/budget.h"
#include "recorder/format/node_buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool file_write_at(int fd, const void *data, size_t size, off_t offset)
{
    return lseek(fd, offset, SEEK_SET) == offset && (errno = ENOSPC, write(fd, data, size) == (ssize_t)size);
}

/* The header follows the records that it announces. */
static bool buffer_save(const char *node_folder, const char *name, int journal_fd, GError **error)
{
    g_autofree char *path = g_build_filename(node_folder, name, NULL);
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    const struct journal_thread_header *header = (const void *)contents;
    /* The process died while it created the file. */
    if (size < sizeof *header || !header->file.magic[0])
        return true;
    size_t used = size - sizeof *header;
    if (!g_str_has_suffix(name, JOURNAL_TAIL_SUFFIX))
        used = MIN(MAX(header->length, header->moved) - header->moved, used);
    int fd = openat(journal_fd, name, O_WRONLY | O_CLOEXEC);
    bool saved =
        fd >= 0 && file_write_at(fd, header + 1, used, sizeof *header) && file_write_at(fd, header, sizeof *header, 0);
    /* A network file system may report a full disk only now. */
    if (fd >= 0 && close(fd) != 0)
        saved = false;
    return saved || error_set(error, "cannot save %s into its journal: %s", path, g_strerror(errno));
}

static bool buffers_save(const char *node_folder, const char *process_name, int journal_fd, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(node_folder, 0, error);
    if (!listing || !buffer_save(node_folder, process_name, journal_fd, error))
        return false;
    for (const char *name; (name = g_dir_read_name(listing));)
        if (strcmp(name, process_name) != 0 && !buffer_save(node_folder, name, journal_fd, error))
            return false;
    return true;
}

/* Returns false if the writer still maps the file. */
static bool writer_has_ended(int folder_fd, const char *process_name, bool waits)
{
    int fd = openat(folder_fd, process_name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool has_ended = flock(fd, waits ? LOCK_SH : LOCK_SH | LOCK_NB) == 0;
    close(fd);
    return has_ended;
}

/* Without a marker, the buffers have been saved, or their journals deleted. */
static bool process_collect(const char *stem, int journal_fd, bool waits, struct collection *collection, GError **error)
{
    g_autofree char *node_folder = g_strconcat(NODE_BUFFERS_PARENT "/" NODE_BUFFERS_PREFIX, stem, NULL);
    g_autofree char *process_name = g_strconcat(stem, JOURNAL_PROCESS_SUFFIX, NULL);
    g_autofree char *marker = g_strconcat(stem, NODE_BUFFERS_MARKER_SUFFIX, NULL);
    int fd = open(node_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return true;
    struct stat status;
    bool is_ours = fstat(fd, &status) == 0 && status.st_uid == geteuid(), saved = true;
    if (is_ours && !writer_has_ended(fd, process_name, waits)) {
        collection->running++;
    } else if (is_ours && flock(fd, LOCK_EX) == 0 && g_file_test(node_folder, G_FILE_TEST_IS_DIR)) {
        if (faccessat(journal_fd, marker, F_OK, 0) == 0 || errno != ENOENT) {
            saved = buffers_save(node_folder, process_name, journal_fd, error);
            collection->moved += saved;
        }
        if (saved) {
            unlinkat(journal_fd, marker, 0);
            folder_remove(node_folder);
        }
    }
    close(fd);
    return saved;
}

/* The node's memory has far fewer files to list than the journal folder of a large job. */
bool node_buffers_collect(const char *folder, struct collection *collection, GError **error)
{
    int journal_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (journal_fd < 0)
        return true;
    bool saved = true;
    g_autoptr(GDir) listing = g_dir_open(NODE_BUFFERS_PARENT, 0, NULL);
    for (const char *name; saved && listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, NODE_BUFFERS_PREFIX))
            continue;
        const char *stem = name + strlen(NODE_BUFFERS_PREFIX);
        g_autofree char *marker = g_strconcat(stem, NODE_BUFFERS_MARKER_SUFFIX, NULL);
        if (faccessat(journal_fd, marker, F_OK, 0) == 0)
            saved = process_collect(stem, journal_fd, false, collection, error);
    }
    close(journal_fd);
    return saved;
}

/* A launcher waits for the program's pipes and sockets to close. */
static void descriptors_close_inherited(void)
{
    g_autoptr(GArray) descriptors = g_array_new(FALSE, FALSE, sizeof(int));
    GDir *listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_array_append_val(descriptors, (int){(int)strtol(name, NULL, 10)});
    g_clear_pointer(&listing, g_dir_close);
    for (guint i = 0; i < descriptors->len; i++)
        close(g_array_index(descriptors, int, i));
}

/* If it fails, the buffers stay, and the finisher says so. */
int node_buffers_helper_main(const char *path_stem)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    descriptors_close_inherited();
    if (daemon(false, false) != 0)
        return EXIT_FAILURE;
    /* The descriptor follows the folder, if a later run moves that aside. */
    g_autofree char *folder = g_path_get_dirname(path_stem);
    int journal_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return journal_fd >= 0 && process_collect(basename(path_stem), journal_fd, true, &(struct collection){0}, NULL)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
