/* A limit on a metric's share of the run, for the user's CI. */
#pragma once

#include "analyzer/analysis.h"

struct gate {
    uint32_t metric;
    double percent;
};

/* From METRIC=PERCENT. */
bool gate_parse(struct gate *gate, const char *limit, const struct catalog *catalog, GError **error);

/* NULL if the run is within the limit; else a new message. */
char *gate_check(const struct gate *gate, const struct analysis *analysis);
