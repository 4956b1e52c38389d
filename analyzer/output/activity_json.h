#pragma once

#include <jansson.h>

#include "analyzer/analysis.h"

json_t *activity_json(const struct analysis *analysis);
