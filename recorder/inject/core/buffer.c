#include "recorder/inject/core/buffer.h"

#include "recorder/inject/core/file.h"
#include "recorder/inject/core/node_buffers.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <string.h>

enum journal_clock process_clock;
uint32_t process_ticks_per_ms;

static char *buffer_start(const struct journal_buffer *buffer)
{
    return (char *)(buffer->mapping + 1);
}

int buffer_open(struct journal_buffer *buffer, struct journal_name name, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, name);
    /* The process file is needed to say that the disk is nearly full. */
    int error = name.is_numbered ? space_claim_buffer(size) : 0;
    if (error)
        return error;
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
    *header = (struct journal_thread_header){.file = {.version = JOURNAL_VERSION, .size = sizeof *header},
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
    buffer->mapping = NULL;
}

void buffer_detach(struct journal_buffer *buffer)
{
    buffer->journal.header = &buffer->detached_header;
    buffer->journal.cursor = buffer->detached_records;
    buffer->journal.end = buffer->detached_records + sizeof buffer->detached_records;
}

static int buffer_write(struct journal_buffer *buffer, const void *records, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, buffer->name);
    int error = space_claim(size);
    if (error || (error = file_write(path, records, size, buffer->mapping_size + buffer->mapping->moved)))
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
    int error = buffer_write(buffer, buffer_start(buffer), buffer->journal.cursor - buffer_start(buffer));
    if (error == 0)
        buffer->journal.cursor = buffer_start(buffer);
    return error;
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
