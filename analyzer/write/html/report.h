/* The interactive report: one page that holds the viewer and all its data. */
#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

bool report_write(FILE *file, const struct result *result, GError **error);

/* A page without severities, for views that need only the fields. */
bool report_write_page(FILE *file, const json_t *fields, GError **error);
