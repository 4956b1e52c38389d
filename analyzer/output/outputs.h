/* The files that patan can write. A file's ending picks its format. */
#pragma once

#include "analyzer/analysis.h"

bool output_check_format(const char *path, GError **error);

/* Meant for before the analysis, so that a mistyped path costs no time. */
bool output_check_writable(const char *path, GError **error);

/* The file appears whole or not at all. */
bool output_write(const char *path, const struct analysis *analysis, GError **error);
