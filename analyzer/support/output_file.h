/* Files that appear whole or not at all. */
#pragma once

#include <stdio.h>

#include "analyzer/support/failure.h"

/* A writer need not check its writes, and its own errors need not name the file. */
typedef bool output_writer(FILE *file, const void *content, GError **error);

/* One at a time. If a signal ends the process meanwhile, nothing is left behind. */
bool output_create(const char *path, output_writer *writer, const void *content, GError **error);

/* Removes the file that is being written, if there is one. For those who end the process. */
void output_abandon(void);
