/* Runs `tracerec --judge` so that the program cannot notice: it gets no SIGCHLD, and its wait finds no child. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The helper's output, in a mapping of its own; see format/functions.h. */
struct filter_result {
    uint64_t *words; /* NULL if it failed */
    size_t count;
};

/* Reads the settings. */
void filter_helper_load(void);
/* Whether there is a filter. */
bool filter_is_set(void);
/* Not thread-safe. It must run on the recorder's own stack. */
struct filter_result filter_helper_run(const char *module_path);
