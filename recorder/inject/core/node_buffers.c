#include "recorder/inject/core/node_buffers.h"

#include "recorder/format/node_buffers.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/support/helper.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"
#include "recorder/inject/support/warning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { NODE_PATH_MAX = 2 * NAME_MAX };

/* While it is held, no buffer's `moved` changes, and so none is refilled. */
static struct lock lock;
static struct journal_buffer *process_buffer;
static uint64_t process_saved; /* the `length` that the process file has */
static LIST_HEAD(, journal_buffer) buffers;
static char node_folder[NAME_MAX]; /* empty once it is gone */
static pid_t owner;
static atomic_bool has_unsaved_buffer;

bool node_buffers_are_in_use(void)
{
    return process_buffer;
}

static void node_name_file(char path[NODE_PATH_MAX], struct journal_name name)
{
    char journal[JOURNAL_PATH_MAX];
    folder_name_file(journal, name);
    snprintf(path, NODE_PATH_MAX, "%s/%s", node_folder, basename(journal));
}

static void node_remove_file(struct journal_name name)
{
    char path[NODE_PATH_MAX];
    node_name_file(path, name);
    syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

/* The marker is the last to come and the first to go, so it never announces buffers that are not there. */
static int node_folder_open(struct journal_buffer *buffer)
{
    char stem[JOURNAL_PATH_MAX], path[JOURNAL_PATH_MAX];
    folder_name_file(stem, (struct journal_name){.suffix = ""});
    snprintf(node_folder, sizeof node_folder, NODE_BUFFERS_PARENT "/" NODE_BUFFERS_PREFIX "%s", basename(stem));
    if (syscall(SYS_mkdirat, AT_FDCWD, node_folder, 0700) != 0)
        return errno;
    node_name_file(path, buffer->name);
    int error = file_create_locked(path, buffer->mapping_size, (void **)&buffer->mapping);
    folder_name_file(path, (struct journal_name){.suffix = NODE_BUFFERS_MARKER_SUFFIX});
    if (error || (error = file_create_empty(path))) {
        node_remove_file(buffer->name);
        syscall(SYS_unlinkat, AT_FDCWD, node_folder, AT_REMOVEDIR);
        return error;
    }
    process_buffer = buffer;
    owner = getpid();
    if (!helper_execute(NODE_BUFFERS_HELPER_OPTION, stem, NULL, -1))
        warning_print("cannot start tracerec on this node. If the process is killed, its last events stay in %s "
                      "until you run tracerec --collect here.",
                      node_folder);
    return 0;
}

int node_buffer_map(struct journal_buffer *buffer)
{
    if (!buffer->name.is_numbered) {
        int error = node_folder_open(buffer);
        if (error)
            warning_print("its journal cannot be mapped into memory, and " NODE_BUFFERS_PARENT " cannot stand in. "
                          "Give --journal-dir a folder on this node's own disk.");
        return error;
    }
    if (!process_buffer)
        return ENODEV;
    char path[NODE_PATH_MAX];
    int error = 0;
    lock_acquire(&lock);
    node_name_file(path, buffer->name);
    if (node_folder[0])
        error = file_create_mapped(path, buffer->mapping_size, (void **)&buffer->mapping);
    else if (!(buffer->mapping = memory_map(buffer->mapping_size)))
        error = ENOMEM;
    if (error && node_folder[0])
        node_remove_file(buffer->name);
    lock_release(&lock);
    return error;
}

/* The header follows the records that it announces. A process file only grows, so its new records are enough. */
static int buffer_save(const struct journal_buffer *buffer)
{
    const struct journal_thread_header *mapping = buffer->mapping;
    struct journal_thread_header header = {mapping->file, mapping->buffer_size, mapping->moved,
                                           MAX(__atomic_load_n(&mapping->length, __ATOMIC_ACQUIRE), mapping->moved)};
    bool is_process = buffer == process_buffer;
    size_t start = is_process ? MAX(process_saved, header.moved) - header.moved : 0;
    size_t size = buffer->name.is_tail ? header.buffer_size : header.length - header.moved - start;
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, buffer->name);
    int error = size ? file_write(path, (const char *)(mapping + 1) + start, size, sizeof header + start) : 0;
    if (error || (error = file_write(path, &header, sizeof header, 0)))
        return error;
    if (is_process)
        process_saved = header.length;
    return 0;
}

/* Comes before the other files get records, for these refer to the process's. */
static int process_save(void)
{
    return __atomic_load_n(&process_buffer->mapping->length, __ATOMIC_ACQUIRE) > process_saved
               ? buffer_save(process_buffer)
               : 0;
}

void node_buffer_admit(struct journal_buffer *buffer)
{
    lock_acquire(&lock);
    LIST_INSERT_HEAD(&buffers, buffer, on_node);
    buffer_save(buffer);
    lock_release(&lock);
}

int node_buffer_note_moved(struct journal_buffer *buffer, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, buffer->name);
    lock_acquire(&lock);
    struct journal_thread_header header = *buffer->mapping;
    header.length = header.moved += size;
    int error = buffer == process_buffer ? 0 : process_save();
    if (error == 0 && (error = file_write(path, &header, sizeof header, 0)) == 0)
        buffer->mapping->moved = header.moved;
    lock_release(&lock);
    return error;
}

/* What cannot be saved stays on the node. */
static void buffer_release(void *data)
{
    struct journal_buffer *buffer = data, *listed;
    lock_acquire(&lock);
    LIST_FOREACH (listed, &buffers, on_node)
        if (listed == buffer)
            break;
    if (listed) {
        LIST_REMOVE(buffer, on_node);
        if (process_save() != 0 || buffer_save(buffer) != 0)
            has_unsaved_buffer = true;
        else if (node_folder[0])
            node_remove_file(buffer->name);
    }
    lock_release(&lock);
}

bool node_buffer_release(struct journal_buffer *buffer)
{
    if (process_buffer)
        own_stack_run(buffer_release, buffer);
    return !has_unsaved_buffer;
}

static void process_save_locked(void *error)
{
    lock_acquire(&lock);
    *(int *)error = process_save();
    lock_release(&lock);
}

int node_buffers_save_process(void)
{
    int error = 0;
    if (process_buffer)
        own_stack_run(process_save_locked, &error);
    return error;
}

static void node_folder_remove(void)
{
    char marker[JOURNAL_PATH_MAX];
    folder_name_file(marker, (struct journal_name){.suffix = NODE_BUFFERS_MARKER_SUFFIX});
    syscall(SYS_unlinkat, AT_FDCWD, marker, 0);
    const struct journal_buffer *buffer;
    LIST_FOREACH (buffer, &buffers, on_node)
        node_remove_file(buffer->name);
    syscall(SYS_unlinkat, AT_FDCWD, node_folder, AT_REMOVEDIR);
    node_folder[0] = '\0';
}

/* Other threads may still be recording, so the process file comes last, with all that they have referred to. */
static void buffers_end(void *unused)
{
    (void)unused;
    lock_acquire(&lock);
    const struct journal_buffer *buffer;
    LIST_FOREACH (buffer, &buffers, on_node)
        has_unsaved_buffer |= buffer != process_buffer && buffer_save(buffer) != 0;
    if (process_save() == 0 && !has_unsaved_buffer)
        node_folder_remove();
    lock_release(&lock);
}

void node_buffers_end(void)
{
    if (process_buffer && owner == getpid())
        own_stack_run(buffers_end, NULL);
}

void node_buffers_leave_to_parent(void)
{
    lock = (struct lock){0};
    process_buffer = NULL;
    process_saved = 0;
    has_unsaved_buffer = false;
    LIST_INIT(&buffers);
}
