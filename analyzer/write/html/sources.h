#pragma once

#include "analyzer/result/result.h"

/* {file: {line number: text}}: the lines around each call and each region's start, where the file can be read. */
json_t *sources_excerpt(const struct result *result);
