/* Errors and warnings. Each is one line that names the cause and, where there is one, the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets the error and returns false, so that a caller can `return fail(...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The first failure by index among tasks that run in parallel, so that the message does not depend on their timing. */
struct first_failure {
    GMutex lock;
    guint index;
    GError *error;
};

/* Takes over the error, which may be NULL. */
void first_failure_note(struct first_failure *first, guint index, GError *error);

/* Returns whether there was no failure. */
bool first_failure_report(struct first_failure *first, GError **error);

void warn(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
