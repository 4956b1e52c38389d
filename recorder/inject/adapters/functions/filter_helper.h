/* Runs `tracerec --judge` so that the program cannot notice: it gets no SIGCHLD, and its wait finds no child. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The judge's output, in a mapping of its own; see journal_functions.h. */
struct verdicts {
    uint64_t *words; /* NULL if it failed */
    size_t count;
};

/* Reads the settings. */
void judge_load(void);
/* Whether there is a filter. */
bool judge_is_appointed(void);
/* Not thread-safe. It must run on the recorder's own stack. */
struct verdicts judge_ask(const char *module_path);
