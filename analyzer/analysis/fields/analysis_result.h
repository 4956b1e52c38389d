#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/result/result.h"

/* The result points into the analysis, which has to outlive it. */
void result_from_analysis(struct result *result, const struct analysis *analysis);

/* Its parts. Each is NULL if there is nothing to show. */
json_t *diagnosis_json(const struct analysis *analysis); /* An object of several fields: efficiency, findings, ... */
json_t *data_json(const struct analysis *analysis);
json_t *files_json(const struct analysis *analysis);
json_t *devices_json(const struct analysis *analysis); /* Several fields too, or none. */
json_t *processes_json(const struct analysis *analysis);
json_t *nodes_json(const struct trace *trace);
json_t *run_json(const struct trace *trace);
json_t *timeline_json(const struct analysis *analysis);
json_t *messages_json(const struct analysis *analysis);
json_t *post_mortem_json(const struct post_mortem *result, const struct trace *trace);

/* NULL if there are none. */
json_t *callpaths_json(const uint32_t *callpaths, size_t count);

/* NULL for NULL. */
json_t *changes_json(const char *const *changes);
