/* The fields of a CSV file, after RFC 4180. Each function appends one field and the comma after it. */
#pragma once

#include <stdio.h>

#include "analyzer/result/result.h"

/* NULL gives an empty field. An apostrophe goes before text that a spreadsheet would take for a formula. */
void csv_append_text(GString *out, const char *text);

/* "main > solve > MPI_Recv", then the region, the file and the line: four fields. */
void csv_append_callpath(GString *out, const struct result_callpath *callpaths, uint32_t callpath);

void csv_append_value(GString *out, const struct result_metric *metric, int64_t value);

/* Ends the record, writes it and empties `out`. */
void csv_write_record(FILE *file, GString *out);
