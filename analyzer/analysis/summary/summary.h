/* The lines of the result's field "summary". */
#pragma once

#include "analyzer/analysis/analysis.h"

/* One screen: what the trace holds, where the time went, and the top findings. */
GString *summary_render(const struct analysis *analysis);

/* Its parts. The tables are of the hottest functions, data, files, annotated and parallel regions, throttling. */
void post_mortem_append_text(GString *out, const struct post_mortem *result, const struct trace *trace);
void region_tables_append(GString *out, const struct analysis *analysis);
void findings_append_text(GString *out, const struct analysis *analysis);

/* What it means that little or no trouble was found; otherwise NULL. */
char *verdict_text(const struct analysis *analysis);
