/* The loop statements of source files, which settle what the line table leaves open. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <time.h>

struct statement {
    int first_line; /* that of its OpenMP directive, if it has one */
    int line;       /* of its keyword */
    int last_line;
};

/* A file that was changed after `built` is not what was compiled, and counts as having no loops. */
struct statement_index *statement_index_new(time_t built);
void statement_index_free(struct statement_index *index);

/* The innermost loop that holds a line, or NULL. `file` is interned. */
const struct statement *statement_find(struct statement_index *index, const char *file, int line);
/* The outermost loop with a directive that holds a line and comes after the line `floor`, or NULL. */
const struct statement *statement_find_directed(struct statement_index *index, const char *file, int line, int floor);

/* These append struct statement in the order of their keywords. One that does not end has a last line of 0. */
void statements_scan_c(const char *text, GArray *statements);
void statements_scan_fortran(const char *text, GArray *statements);
