#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

bool perfetto_write(FILE *file, const struct result *result, GError **error);

/*
 * Every worker calls this once the leader's outputs are due, the leader after writing them. Until it does, the others
 * send their events for each such file that it writes.
 */
void perfetto_assist(const struct analysis *analysis);
