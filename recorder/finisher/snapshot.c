/*
 * The *front* of a journal, its header and buffer, changes all the time, and says how much of the rest counts. The rest
 * only grows. So all fronts are copied first, which cuts the ranks at nearly one moment, however large the rest is.
 */
#include "recorder/finisher/snapshot.h"

#include "recorder/common/report.h"
#include "recorder/finisher/journal/last_seen.h"
#include "recorder/finisher/node_local.h"
#include "recorder/format/budget.h"
#include "recorder/format/description.h"
#include "recorder/format/functions.h"
#include "recorder/format/node_buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATTEMPTS_MAX = 100, SEND_MAX = 1 << 30 };
enum outcome { COPIED, CHANGED, FAILED };

/* Each file may refer to what the later ones held when it was read, so they are read in this order. */
static const char *const suffixes[] = {JOURNAL_TAIL_SUFFIX, JOURNAL_THREAD_SUFFIX, JOURNAL_SAMPLES_SUFFIX,
                                       JOURNAL_PROCESS_SUFFIX};

struct copy {
    char *source, *target;
    char *front_source; /* the source, or its buffer on this node */
    uint64_t buffer_size, front_size;
};

static void copy_clear(struct copy *copy)
{
    g_free(copy->source);
    g_free(copy->target);
    g_free(copy->front_source);
}

/* Up to the source's end, if that comes first. */
static bool range_copy(int from, const char *target, off_t start, uint64_t end)
{
    int to = open(target, O_WRONLY | O_CREAT | O_CLOEXEC | (start ? 0 : O_TRUNC), 0666);
    ssize_t sent = to >= 0 && lseek(to, start, SEEK_SET) == start ? 1 : -1;
    while (sent > 0 && (uint64_t)start < end)
        sent = sendfile(to, from, &start, MIN(end - start, SEND_MAX));
    return to >= 0 && close(to) == 0 && sent >= 0;
}

static struct journal_thread_header header_read(int fd)
{
    struct journal_thread_header header = {0};
    return pread(fd, &header, sizeof header, 0) == sizeof header ? header : (struct journal_thread_header){0};
}

static bool header_write(const char *target, const void *header, size_t size)
{
    int fd = open(target, O_WRONLY | O_CLOEXEC);
    bool is_written = fd >= 0 && write(fd, header, size) == (ssize_t)size;
    return fd >= 0 && close(fd) == 0 && is_written;
}

static enum outcome front_copy(struct copy *copy, int fd)
{
    struct journal_tail_header header = {0};
    bool is_tail = g_str_has_suffix(copy->source, JOURNAL_TAIL_SUFFIX);
    ssize_t size = pread(fd, &header, sizeof header, 0);
    struct journal_thread_header before =
        size >= (ssize_t)sizeof before ? header.thread : (struct journal_thread_header){0};
    /* A budget replaces its files, so each is copied whole from one descriptor. */
    if (is_tail || before.file.size == sizeof(struct journal_folded_header))
        return size >= 0 && range_copy(fd, copy->target, 0, UINT64_MAX) && header_write(copy->target, &header, size)
                   ? COPIED
                   : FAILED;
    copy->buffer_size = before.buffer_size;
    copy->front_size = before.file.size + before.buffer_size;
    if (!range_copy(fd, copy->target, 0, copy->front_size))
        return FAILED;
    struct journal_thread_header after = header_read(fd);
    /* A poll may have been taken back meanwhile. */
    before.length = MIN(before.length, after.length);
    if (after.moved != before.moved || after.buffer_size != before.buffer_size)
        return CHANGED;
    return !before.file.size || header_write(copy->target, &before, sizeof before) ? COPIED : FAILED;
}

/* A thread that ends gives up its buffer. */
static enum outcome rest_copy(struct copy *copy, int fd)
{
    struct stat status;
    if (!copy->front_size)
        return COPIED;
    if (fstat(fd, &status) != 0 || !range_copy(fd, copy->target, (off_t)copy->front_size, status.st_size))
        return FAILED;
    return header_read(fd).buffer_size == copy->buffer_size ? COPIED : CHANGED;
}

static enum outcome step_run(enum outcome (*step)(struct copy *, int), struct copy *copy, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT && g_str_has_suffix(path, suffixes[0]))
        return COPIED;
    enum outcome outcome = fd < 0 ? FAILED : step(copy, fd);
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
    return outcome == FAILED && errno == ESTALE ? CHANGED : outcome;
}

static bool copy_fail(const struct copy *copy, enum outcome outcome, GError **error)
{
    return error_set(error, "cannot copy %s to %s: %s. The job is unharmed; try again%s.", copy->source, copy->target,
                     outcome == FAILED ? g_strerror(errno) : "it changes too fast",
                     errno == ENOSPC || errno == EDQUOT ? " with -o in a place that has room for the journals" : "");
}

static bool copy_begin(struct copy *copy, GError **error)
{
    enum outcome outcome = CHANGED;
    for (int attempt = 0; outcome == CHANGED && attempt < ATTEMPTS_MAX; attempt++)
        outcome = step_run(front_copy, copy, access(copy->front_source, F_OK) == 0 ? copy->front_source : copy->source);
    return outcome == COPIED || copy_fail(copy, outcome, error);
}

/* Sets `is_newer` if it had to begin again. */
static bool copy_complete(struct copy *copy, bool *is_newer, GError **error)
{
    enum outcome outcome;
    for (int attempt = 0; (outcome = step_run(rest_copy, copy, copy->source)) == CHANGED && attempt < ATTEMPTS_MAX;
         attempt++) {
        *is_newer = true;
        if (!copy_begin(copy, error))
            return false;
    }
    return outcome == COPIED || copy_fail(copy, outcome, error);
}

/* The name is HOST.PID.START and then a thread's number, a suffix, or both. */
static char *node_buffer_path(const char *name)
{
    g_autofree char *stem = g_strdup(name);
    int parts = g_str_has_suffix(name, JOURNAL_PROCESS_SUFFIX) ? 1 : g_str_has_suffix(name, suffixes[0]) ? 3 : 2;
    for (char *dot; parts-- > 0 && (dot = strrchr(stem, '.'));)
        *dot = '\0';
    return g_strconcat(NODE_BUFFERS_PARENT "/" NODE_BUFFERS_PREFIX, stem, "/", name, NULL);
}

static void copies_add(GArray *copies, const char *folder, const char *suffix, const char *target)
{
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, suffix))
            continue;
        struct copy copy = {g_build_filename(folder, name, NULL), g_build_filename(target, name, NULL),
                            .front_source = node_buffer_path(name)};
        g_array_append_val(copies, copy);
    }
}

static void copies_warn_of_distant_buffers(const GArray *copies)
{
    for (const struct copy *copy = (struct copy *)copies->data; copy < (struct copy *)copies->data + copies->len;
         copy++) {
        if (!g_str_has_suffix(copy->source, JOURNAL_PROCESS_SUFFIX) || access(copy->front_source, F_OK) == 0)
            continue;
        g_autofree char *stem = g_strndup(copy->source, strlen(copy->source) - strlen(JOURNAL_PROCESS_SUFFIX));
        g_autofree char *marker = g_strconcat(stem, NODE_BUFFERS_MARKER_SUFFIX, NULL);
        if (access(marker, F_OK) == 0) {
            report("warning: the latest events of ranks on other nodes are in those nodes' memory, so this snapshot "
                   "does not show where they are now.");
            return;
        }
    }
}

static bool text_copy(const char *journal, const char *name, const char *target, GError **error)
{
    g_autofree char *from = g_build_filename(journal, name, NULL), *to = g_build_filename(target, name, NULL);
    g_autofree char *text = NULL;
    size_t size;
    return !g_file_get_contents(from, &text, &size, NULL) || g_file_set_contents(to, text, (gssize)size, error);
}

bool snapshot_copy(const char *journal, const char *target, GError **error)
{
    g_autofree char *marker = g_build_filename(target, SNAPSHOT_FILE_NAME, NULL);
    if (!g_file_set_contents(marker, "", 0, error) || !text_copy(journal, COMMAND_FILE_NAME, target, error) ||
        !text_copy(journal, FILTER_FILE_NAME, target, error))
        return false;
    g_autofree char *node_local = node_local_find(journal);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct copy));
    g_array_set_clear_func(copies, (GDestroyNotify)copy_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        copies_add(copies, journal, suffixes[i], target);
        copies_add(copies, node_local, suffixes[i], target);
    }
    last_seen_write_all(target, node_local ? node_local : journal);
    for (guint i = 0; i < copies->len; i++)
        if (!copy_begin(&g_array_index(copies, struct copy, i), error))
            return false;
    bool is_newer = false;
    for (guint i = 0; i < copies->len; i++) {
        struct copy *copy = &g_array_index(copies, struct copy, i);
        bool may_lack_definitions = is_newer && g_str_has_suffix(copy->source, JOURNAL_PROCESS_SUFFIX);
        if ((may_lack_definitions && !copy_begin(copy, error)) || !copy_complete(copy, &is_newer, error))
            return false;
    }
    copies_warn_of_distant_buffers(copies);
    return true;
}
