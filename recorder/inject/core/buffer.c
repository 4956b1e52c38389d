#include "recorder/inject/core/buffer.h"

#include "recorder/inject/core/anchor.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <string.h>

static char *window_start(const struct window *window)
{
    return (char *)(window->mapping + 1);
}

int window_open(struct window *window, struct journal_name name, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, name);
    /* The process file is needed to say that the disk is nearly full. */
    int error = name.is_numbered ? space_claim_window(size) : 0;
    if (error || (error = file_create_mapped(path, size, (void **)&window->mapping)))
        return error;

    struct journal_thread_header *header = window->mapping;
    *header = (struct journal_thread_header){.file = {.version = JOURNAL_VERSION, .size = sizeof *header},
                                             .window_size = size - sizeof *header};
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(header->file.magic, name.is_numbered ? JOURNAL_THREAD_MAGIC : JOURNAL_PROCESS_MAGIC,
           sizeof header->file.magic);
    window->name = name;
    window->mapping_size = size;
    window->journal = (struct journal){.cursor = window_start(window),
                                       .end = (char *)header + size - sizeof(struct journal_end),
                                       .header = header,
                                       .clock = process_clock,
                                       .ticks_per_ms = process_ticks_per_ms,
                                       .check_due = UINT64_MAX};
    return 0;
}

void window_close(struct window *window)
{
    memory_unmap(window->mapping, window->mapping_size);
    window->mapping = NULL;
}

void window_detach(struct window *window)
{
    window->journal.header = &window->detached_header;
    window->journal.cursor = window->detached_records;
    window->journal.end = window->detached_records + sizeof window->detached_records;
}

static int window_write(struct window *window, const void *records, size_t size)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, window->name);
    int error = space_claim(size);
    if (error || (error = file_write(path, records, size, window->mapping_size + window->mapping->moved)))
        return error;
    window->mapping->moved += size;
    atomic_signal_fence(memory_order_seq_cst);
    return 0;
}

/* Copying one window out again and again is cheaper than mapping fresh pages, each of which would fault. */
int window_move(struct window *window)
{
    int error = window_write(window, window_start(window), window->journal.cursor - window_start(window));
    if (error == 0)
        window->journal.cursor = window_start(window);
    return error;
}

static void record_assemble(char *place, size_t total, const void *record, size_t size, const char *tail)
{
    memset(place + total - JOURNAL_ALIGNMENT, 0, JOURNAL_ALIGNMENT);
    memcpy(place, record, size);
    if (tail)
        memcpy(place + size, tail, strlen(tail) + 1);
}

/* The window is empty, and the record is larger. */
static int window_bypass(struct window *window, size_t total, const void *record, size_t size, const char *tail)
{
    char *copy = memory_map(total);
    if (!copy)
        return ENOMEM;
    record_assemble(copy, total, record, size, tail);
    int error = window_write(window, copy, total);
    window->mapping->length = window->journal.length = window->mapping->moved;
    memory_unmap(copy, total);
    return error;
}

int window_append(struct window *window, void *record, size_t size, const char *tail)
{
    struct journal *journal = &window->journal;
    size_t total = journal_size_align(size + (tail ? strlen(tail) + 1 : 0));
    if (!window_is_attached(window))
        return 0;
    if (total > JOURNAL_RECORD_MAX)
        return E2BIG;
    ((struct journal_head *)record)->words = total / JOURNAL_ALIGNMENT;
    int error = (size_t)(journal->end - journal->cursor) < total ? window_move(window) : 0;
    if (error)
        return error;
    if ((size_t)(journal->end - journal->cursor) < total)
        return window_bypass(window, total, record, size, tail);
    record_assemble(journal->cursor, total, record, size, tail);
    journal_commit(journal, total);
    return 0;
}

void window_stop(struct window *window, int error)
{
    if (!window_is_attached(window))
        return;
    struct journal_end *stop = (struct journal_end *)window->journal.cursor;
    *stop = (struct journal_end){journal_head_make(JOURNAL_STOP, 0, sizeof *stop), error, clock_read(process_clock)};
    journal_commit(&window->journal, sizeof *stop);
    window_detach(window);
}
