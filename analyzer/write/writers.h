/* The formats. A writer sees a result and nothing else. It need not check its writes, as the file's owner does. */
#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

/* The summary for the terminal, after the name of the input. */
GString *summary_text(const struct result *result, const char *input);

/* As share/cube.schema.json describes it. */
bool cube_json_write(FILE *file, const struct result *result, GError **error);

/* The interactive report: one page that holds the viewer and all its data. */
bool report_write(FILE *file, const struct result *result, GError **error);

/* Such a page without severities, for views that need only the fields. */
void report_write_page(FILE *file, const json_t *fields);

/* The format of Cube 4, for CubeGUI, Extra-P and Hatchet. */
bool cubex_write(FILE *file, const struct result *result, GError **error);

/* A tidy table: a record for each metric, call path and location that has a value. */
bool csv_write(FILE *file, const struct result *result, GError **error);

/* Needs a result that can stream its events. */
bool perfetto_write(FILE *file, const struct result *result, GError **error);
