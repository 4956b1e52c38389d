#include "recorder/inject/core/buffer.h"

#include "recorder/common/packing.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/node_buffers.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum journal_clock process_clock;
uint32_t process_ticks_per_ms;
const struct budget_hooks *buffer_budget;

static char *buffer_start(const struct journal_buffer *buffer)
{
    return (char *)(buffer->mapping + 1);
}

int buffer_open(struct journal_buffer *buffer, struct journal_name name, size_t size)
{
    if (buffer_budget && name.is_numbered && !name.is_tail)
        return buffer_budget->open(buffer, name, size);
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, name);
    size = space_is_scarce(size) ? MIN(size, BUFFER_SMALL) : size;
    int error = space_claim(size + DISK_BLOCK);
    /* The process file is needed to say that there is no room. */
    if (error && name.is_numbered)
        return error;
    buffer->stored = 0;
    buffer->name = name;
    buffer->mapping_size = size;
    error = file_create_mapped(path, size, (void **)&buffer->mapping);
    bool is_on_node = error == ENODEV;
    if (is_on_node)
        error = node_buffer_map(buffer);
    if (error) {
        buffer_close(buffer);
        return error;
    }

    struct journal_thread_header *header = buffer->mapping;
    uint32_t version =
        name.is_numbered || space_budget() != UINT64_MAX ? JOURNAL_VERSION_PACKED : JOURNAL_VERSION_PLAIN;
    *header = (struct journal_thread_header){.file = {.version = version, .size = sizeof *header},
                                             .buffer_size = size - sizeof *header};
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(header->file.magic, name.is_numbered ? JOURNAL_THREAD_MAGIC : JOURNAL_PROCESS_MAGIC,
           sizeof header->file.magic);
    buffer->journal = (struct journal){.cursor = buffer_start(buffer),
                                       .end = (char *)header + size - sizeof(struct journal_end),
                                       .header = header,
                                       .clock = process_clock,
                                       .ticks_per_ms = process_ticks_per_ms,
                                       .check_due = UINT64_MAX};
    if (is_on_node)
        node_buffer_admit(buffer);
    return 0;
}

void buffer_close(struct journal_buffer *buffer)
{
    node_buffer_release(buffer);
    memory_unmap(buffer->mapping, buffer->mapping_size);
    memory_unmap(buffer->block, block_size_max(buffer->mapping_size));
    buffer->mapping = NULL;
    buffer->block = NULL;
}

void buffer_detach(struct journal_buffer *buffer)
{
    buffer->journal.header = &buffer->detached_header;
    buffer->journal.cursor = buffer->detached_records;
    buffer->journal.end = buffer->detached_records + sizeof buffer->detached_records;
}

/* What is stored counts only once `moved` says so. */
static int buffer_store(struct journal_buffer *buffer, const void *data, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, buffer->name);
    int error = space_claim(size);
    if (error == 0 && (error = file_write(path, data, size, buffer->mapping_size + buffer->stored)) == 0)
        buffer->stored += size;
    space_review_growth(size);
    return error;
}

static int buffer_store_block(struct journal_buffer *buffer, const void *records, size_t size)
{
    if (!buffer->block)
        buffer->block = memory_map(block_size_max(buffer->mapping_size));
    if (buffer->block && size <= buffer->mapping_size)
        return buffer_store(buffer, buffer->block, block_pack(buffer->block, records, size));
    struct journal_block_header header = block_header_plain(records, size);
    int error = buffer_store(buffer, &header, sizeof header);
    return error ? error : buffer_store(buffer, records, size);
}

static int buffer_write(struct journal_buffer *buffer, const void *records, size_t size)
{
    if (size == 0)
        return 0;
    int error = buffer->mapping->file.version == JOURNAL_VERSION_PACKED ? buffer_store_block(buffer, records, size)
                                                                        : buffer_store(buffer, records, size);
    if (error)
        return error;
    if (node_buffers_are_in_use())
        error = node_buffer_note_moved(buffer, size);
    else
        buffer->mapping->moved += size;
    atomic_signal_fence(memory_order_seq_cst);
    return error;
}

/* Copying one buffer out again and again is cheaper than mapping fresh pages, each of which would fault. */
int buffer_move(struct journal_buffer *buffer)
{
    if (buffer->history)
        return buffer_budget->move(buffer);
    int error = buffer_write(buffer, buffer_start(buffer), buffer->journal.cursor - buffer_start(buffer));
    if (error == 0)
        buffer->journal.cursor = buffer_start(buffer);
    return error;
}

/* Gives up the room of the empty buffer. Returns whether the blocks have taken its place. */
static bool buffer_give_way(struct journal_buffer *buffer, const char *path)
{
    size_t page = getpagesize(), start = sizeof *buffer->mapping;
    if (buffer->stored <= buffer->mapping->buffer_size)
        return file_read(path, buffer_start(buffer), buffer->stored, buffer->mapping_size) == 0 &&
               (!node_buffers_are_in_use() || file_write(path, buffer_start(buffer), buffer->stored, start) == 0);
    if (buffer->mapping_size > page)
        syscall(SYS_madvise, (char *)buffer->mapping + page, buffer->mapping_size - page, MADV_REMOVE);
    return false;
}

/* The one store to `buffer_size` takes the file from its old layout to the new. */
static void buffer_shrink(void *data)
{
    struct journal_buffer *buffer = data;
    struct journal_thread_header *header = buffer->mapping;
    if (buffer_is_attached(buffer) && sizeof *header + header->length > DISK_BLOCK)
        buffer_move(buffer);
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, buffer->name);
    if (header->moved > 0 && (header->length > header->moved || !buffer_give_way(buffer, path)))
        return;
    uint64_t size = sizeof *header + (header->moved ? buffer->stored : header->length);
    __atomic_store_n(&header->buffer_size, header->moved ? 0 : header->length, __ATOMIC_RELEASE);
    if (node_buffer_release(buffer) && syscall(SYS_truncate, path, size) == 0)
        space_return(buffer->mapping_size + buffer->stored + DISK_BLOCK - roundup(size, DISK_BLOCK));
}

void buffer_end(struct journal_buffer *buffer)
{
    if (buffer->mapping)
        own_stack_run(buffer->history ? buffer_budget->end : buffer_shrink, buffer);
    buffer_close(buffer);
}

static void record_assemble(char *place, size_t total, const void *record, size_t size, const char *tail)
{
    memset(place + total - JOURNAL_ALIGNMENT, 0, JOURNAL_ALIGNMENT);
    memcpy(place, record, size);
    if (tail)
        memcpy(place + size, tail, strlen(tail) + 1);
}

/* The buffer is empty, and the record is larger. */
static int buffer_bypass(struct journal_buffer *buffer, size_t total, const void *record, size_t size, const char *tail)
{
    char *copy = memory_map(total);
    if (!copy)
        return ENOMEM;
    record_assemble(copy, total, record, size, tail);
    int error = buffer_write(buffer, copy, total);
    buffer->mapping->length = buffer->journal.length = buffer->mapping->moved;
    memory_unmap(copy, total);
    return error;
}

int buffer_append(struct journal_buffer *buffer, void *record, size_t size, const char *tail)
{
    struct journal *journal = &buffer->journal;
    size_t total = journal_size_align(size + (tail ? strlen(tail) + 1 : 0));
    if (!buffer_is_attached(buffer))
        return 0;
    if (total > JOURNAL_RECORD_MAX)
        return E2BIG;
    ((struct journal_head *)record)->words = total / JOURNAL_ALIGNMENT;
    int error = (size_t)(journal->end - journal->cursor) < total ? buffer_move(buffer) : 0;
    if (error)
        return error;
    if ((size_t)(journal->end - journal->cursor) < total)
        return buffer_bypass(buffer, total, record, size, tail);
    record_assemble(journal->cursor, total, record, size, tail);
    journal_commit(journal, total);
    return 0;
}

void buffer_stop(struct journal_buffer *buffer, int error)
{
    if (!buffer_is_attached(buffer))
        return;
    struct journal_end *stop = (struct journal_end *)buffer->journal.cursor;
    *stop = (struct journal_end){journal_head_make(JOURNAL_STOP, 0, sizeof *stop), error, clock_read(process_clock)};
    journal_commit(&buffer->journal, sizeof *stop);
    buffer_detach(buffer);
}
