#pragma once

#include <jansson.h>

#include "analyzer/analysis/analysis.h"

/* Each is NULL if there is nothing to show. */
json_t *timeline_json(const struct analysis *analysis);
json_t *messages_json(const struct analysis *analysis);
