#pragma once

#include <jansson.h>

#include "analyzer/analysis/analysis.h"

/* The cube's fields that interpret it: an object with efficiency, findings, and so on. */
json_t *diagnosis_json(const struct analysis *analysis);
