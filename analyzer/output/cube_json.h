#pragma once

#include "analyzer/analysis.h"

/* The format is described by share/cube.schema.json. */
GString *cube_json_render(const struct analysis *analysis);
