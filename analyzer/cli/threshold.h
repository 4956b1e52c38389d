/* A limit on a metric's share of the run, for the user's CI. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/result/result.h"

struct threshold {
    char *metric;
    double percent;
};

/* From METRIC=PERCENT. Free the threshold's metric even if this fails. */
bool threshold_parse(struct threshold *threshold, const char *limit, GError **error);

/* Meant for before the analysis of a trace, so that a mistyped metric costs no time. */
bool threshold_check_metric(const struct threshold *threshold, const struct catalog *catalog, GError **error);

/* Sets `breach` to a new message if the run is above the limit. Fails if the result cannot tell. */
bool threshold_check(const struct threshold *threshold, const struct result *result, char **breach, GError **error);
