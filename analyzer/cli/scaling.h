/* patan --scaling. */
#pragma once

#include "analyzer/write/scaling/study.h"

bool scaling_check_format(const char *path, GError **error);

/* Finishes the study and writes its files. Returns the text for the terminal, or NULL after a failure. */
GString *scaling_run(struct study *study, enum scaling scaling, char *const *outputs, GError **error);
