#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

/* The format is described by share/cube.schema.json. */
bool cube_json_write(FILE *file, const struct result *result, GError **error);
