/* Runs tracerec from within the program, which never sees a child process. */
#pragma once

#include <stdbool.h>

/* Reads the settings. */
void helper_load(void);

/*
 * Waits for tracerec, and returns whether it succeeded. `second` may be NULL. `output` becomes its standard output,
 * unless it is -1. It must run on the recorder's own stack.
 */
bool helper_execute(const char *option, const char *first, const char *second, int output);
