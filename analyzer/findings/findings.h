/* The few cells of the cube that deserve the user's attention. */
#pragma once

#include "analyzer/cube/cube.h"

struct finding {
    uint32_t metric;
    uint32_t detail; /* The most specific metric that makes up most of it, whose advice applies; may be `metric`. */
    uint32_t callpath;
    int64_t time;
    ARRAY(uint32_t) ranks; /* Those that hold a notable part of it, in order. */
    uint32_t worst_rank;
    int64_t worst_time;
};

typedef ARRAY(struct finding) finding_array;

/* The largest first. */
finding_array findings_collect(const struct cube *cube, const struct trace *trace, const struct catalog *catalog);
void findings_free(finding_array *findings);
