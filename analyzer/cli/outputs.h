/* The files that patan can write. A file's ending picks its format. */
#pragma once

#include "analyzer/result/result.h"
#include "analyzer/support/output_file.h"

bool output_has_ending(const char *path, const char *ending);

/* Also with ".gz" after it. */
bool output_has_format(const char *path, const char *ending);

/* Whether the ending is known, and fits the input. */
bool output_check_format(const char *path, bool has_trace, GError **error);

/* Meant for before the analysis, so that a mistyped path costs no time. */
bool output_check_writable(const char *path, GError **error);

/* Whether the file is none of the inputs. The content is named in the message. */
bool output_check_distinct(const char *path, char *const *inputs, const char *content, GError **error);

/* In the format that the path's ending names. */
bool output_write(const char *path, const struct result *result, GError **error);
