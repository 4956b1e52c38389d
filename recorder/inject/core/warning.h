#pragma once

/* Writes one line to stderr, past the program's stdio buffers. Control characters are shown as '?'. */
void warning_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
