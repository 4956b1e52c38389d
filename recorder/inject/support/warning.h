/* The recorder's lines on the program's stderr. */
#pragma once

/* Notes which file stderr is, and the texts of errors. */
void warnings_load(void);
/*
 * Writes one line, past the program's stdio buffers, unless the program has put another file in stderr's place.
 * Control characters are shown as '?'. Safe in a signal handler.
 */
void warning_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Unlike strerror, it takes no lock. */
const char *error_describe(int error);
