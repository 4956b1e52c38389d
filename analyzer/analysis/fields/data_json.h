#pragma once

#include <jansson.h>

#include "analyzer/analysis/analysis.h"

/* The cube's field "data"; NULL for a trace that was recorded without --data. */
json_t *data_json(const struct analysis *analysis);
