/* patan --diff: how a run differs from an earlier one. */
#pragma once

#include "analyzer/result/result.h"

bool diff_check_format(const char *path, GError **error);

/* Writes the outputs, of which there may be none, and returns the text for the terminal; NULL on failure. */
GString *diff_run(const struct result *before, const struct result *after, char *const *names, char *const *outputs,
                  GError **error);
