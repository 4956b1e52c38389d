/* A thread's file of samples. Everything but opening it is safe in a signal handler, and may change errno. */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/journal_samples.h"

#include <limits.h>

struct sample_file {
    struct journal_thread_header *header; /* the start of the mapping */
    bool has_stopped;
    char path[PATH_MAX]; /* It is opened for each write, so it costs the program no descriptor. */
};

/* Returns 0 or an errno. */
int sample_file_open(struct sample_file *file, uint32_t thread_number);
void sample_file_close(struct sample_file *file);
/* `record` starts with a head, whose size is filled in. Once the file takes no more, records go nowhere. */
void sample_file_append(struct sample_file *file, void *record, size_t size);
/* Ends the file, with the reason. */
void sample_file_stop(struct sample_file *file, int error);
