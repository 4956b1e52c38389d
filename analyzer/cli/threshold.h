/* A limit on a metric's share of the run, for the user's CI. */
#pragma once

#include "analyzer/result/result.h"

struct gate {
    char *metric;
    double percent;
};

/* From METRIC=PERCENT. Free the gate's metric even if this fails. */
bool gate_parse(struct gate *gate, const char *limit, GError **error);

/* Meant for before the analysis of a trace, so that a mistyped metric costs no time. */
bool gate_check_metric(const struct gate *gate, const struct catalog *catalog, GError **error);

/* Sets `breach` to a new message if the run is above the limit. Fails if the result cannot tell. */
bool gate_judge(const struct gate *gate, const struct result *result, char **breach, GError **error);
