/*
 * The writer of every journal: a file whose open end is a shared mapping of a fixed size. Functions return 0, an errno
 * or the code of a stop, and must run on the recorder's own stack. One thread at a time may use a buffer.
 */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/folder.h"

#include <sys/queue.h>

/* The unit of every time that this process journals. */
extern enum journal_clock process_clock;
extern uint32_t process_ticks_per_ms;

/* For files that grow slowly, and for all where memory is scarce. */
enum { BUFFER_SMALL = 32 * 1024 };
/* Large enough for a parallel file system's writes, and small enough to stay in a core's cache. */
enum { BUFFER_LARGE = 512 * 1024 };

struct journal_buffer {
    struct journal journal; /* first, so that the journal's address is the buffer's */
    struct journal_name name;
    struct journal_thread_header *mapping;
    size_t mapping_size;
    uint64_t stored;                              /* the file's bytes behind the buffer */
    struct journal_block_header *block;           /* room for packing, from the first move on */
    struct history *history;                      /* under a budget, where the buffer is a tail */
    LIST_ENTRY(journal_buffer) on_node;           /* see node_buffers.h */
    struct journal_thread_header detached_header; /* takes the commits once the file takes no more */
    _Alignas(JOURNAL_ALIGNMENT) char detached_records[JOURNAL_APPEND_MAX];
};

/* Under a budget, these stand in for the functions of the same names, for all files but the process's. */
struct budget_hooks {
    int (*open)(struct journal_buffer *buffer, struct journal_name name, size_t size);
    int (*move)(struct journal_buffer *buffer);
    void (*end)(void *buffer);
    /* For the process file, which may have grown. */
    void (*make_room)(uint64_t size);
};
extern const struct budget_hooks *buffer_budget;

/* `size` includes the header. */
int buffer_open(struct journal_buffer *buffer, struct journal_name name, size_t size);
void buffer_close(struct journal_buffer *buffer);
/* Closes the file of a thread that has ended, and leaves no spare room in it. Any stack will do. */
void buffer_end(struct journal_buffer *buffer);
/* Empties the buffer into the file. */
int buffer_move(struct journal_buffer *buffer);
/* Appends `size` bytes that start with a head, whose size is filled in, and `tail` unless that is NULL. */
int buffer_append(struct journal_buffer *buffer, void *record, size_t size, const char *tail);
/* Ends the file with a stop, for which there is always room, and detaches it. */
void buffer_stop(struct journal_buffer *buffer, int error);
/* Records go nowhere from now on. What the buffer holds stays as it is, for it is the end of the journal. */
void buffer_detach(struct journal_buffer *buffer);

static inline bool buffer_is_attached(const struct journal_buffer *buffer)
{
    return buffer->mapping && buffer->journal.header == buffer->mapping;
}
