/* The summary's short tables: the hottest functions and data, annotated and parallel regions, throttled functions. */
#pragma once

#include "analyzer/analysis/analysis.h"

void region_tables_append(GString *out, const struct analysis *analysis);
