/* The lines of the result's field "summary". */
#pragma once

#include "analyzer/analysis/analysis.h"

/* One screen: what the trace holds, where the time went, and the top findings. */
GString *summary_render(const struct analysis *analysis);

/* Its parts. The tables are of the hottest functions, data, files, annotated and parallel regions, throttling. */
void post_mortem_append_text(GString *out, const struct post_mortem *result, const struct trace *trace);
void region_tables_append(GString *out, const struct analysis *analysis);
void device_tables_append(GString *out, const struct analysis *analysis);
void findings_append_text(GString *out, const struct analysis *analysis);

enum { NAME_COLUMNS = 44 };

/* A table's first column, and the one for what twice the speed gains. */
void row_name_append(GString *out, const char *name);
void hotspot_gain_append(GString *out, const struct hotspot *hotspot, const struct working_phase *phase);

/* What it means that little or no trouble was found; otherwise NULL. */
char *verdict_text(const struct analysis *analysis);
