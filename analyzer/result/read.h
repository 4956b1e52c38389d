#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

bool result_read(struct result *result, const char *path, GError **error);
