/*
 * The writer of every journal: a file whose open end is a shared mapping of a fixed size. Functions return 0, an errno
 * or JOURNAL_STOP_AT_MAX_SIZE, and must run on the recorder's own stack. One thread at a time may use a window.
 */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/folder.h"

/* For files that grow slowly, and for all where memory is scarce. */
enum { WINDOW_SMALL = 32 * 1024 };

struct window {
    struct journal journal; /* first, so that the journal's address is the window's */
    struct journal_name name;
    struct journal_thread_header *mapping;
    size_t mapping_size;
    struct journal_thread_header detached_header; /* takes the commits once the file takes no more */
    _Alignas(JOURNAL_ALIGNMENT) char detached_records[JOURNAL_APPEND_MAX];
};

/* `size` includes the header. */
int window_open(struct window *window, struct journal_name name, size_t size);
void window_close(struct window *window);
/* Empties the window into the file. */
int window_move(struct window *window);
/* Appends `size` bytes that start with a head, whose size is filled in, and `tail` unless that is NULL. */
int window_append(struct window *window, void *record, size_t size, const char *tail);
/* Ends the file with a stop, for which there is always room, and detaches it. */
void window_stop(struct window *window, int error);
/* Records go nowhere from now on. What the window holds stays as it is, for it is the end of the journal. */
void window_detach(struct window *window);

static inline bool window_is_attached(const struct window *window)
{
    return window->mapping && window->journal.header == window->mapping;
}
