#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

/* A tidy table: a record for each metric, call path and location that has a value. */
bool csv_write(FILE *file, const struct result *result, GError **error);
