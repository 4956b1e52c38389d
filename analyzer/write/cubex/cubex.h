#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

/* The format of Cube 4, for CubeGUI, Extra-P and Hatchet. */
bool cubex_write(FILE *file, const struct result *result, GError **error);
