/* tracerec's own lines on stderr. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One line. Control characters and invalid UTF-8 in it are escaped. */
void report(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A word as it must be typed in a shell. The caller frees it. */
char *word_quote(const char *word);
/* Adds an argument to a command line, likewise. */
void command_append_word(GString *command, const char *word);

/* Sets an error and returns false. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
