#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

bool perfetto_write(FILE *file, const struct result *result, GError **error);
