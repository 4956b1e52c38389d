/* A thread's file, whose open end is a shared mapping of a fixed size. */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/file.h"

struct window {
    struct journal journal; /* first, so that the journal's address is the window's */
    struct file file;
    uint32_t thread_number;
    char *mapping;
    struct journal_thread_header detached_header; /* takes the commits once the file takes no more */
    _Alignas(JOURNAL_ALIGNMENT) char detached_records[JOURNAL_APPEND_MAX];
};

/* On failure it stops the recording and returns false. */
bool window_open(struct window *window);
void window_close(struct window *window);
