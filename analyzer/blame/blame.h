/* The stage that walks the waits backwards, to their root causes and along the critical path. It knows no pattern. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"
#include "analyzer/replay/slices.h"

/* One wait. */
struct instance {
    patan_time from, until;
    uint32_t metric, location, callpath;
    uint32_t cause_location; /* Or NONE. */
};

/* What a call path on one location did to one kind of waiting, directly. */
struct delay_source {
    uint32_t callpath, delay;
    double occasions;  /* How often it was the main reason why its location was late. */
    patan_time excess; /* Over those occasions. */
    double worst_cost;
    struct instance worst;
};

/* The leader has all delay sources and longest waits; the rest stays with the location's worker. */
struct location_blame {
    detection_array waits; /* In order, with a worker's idle time among them. */
    ARRAY(struct delay_source) delay_sources;
    ARRAY(struct instance) longest_waits; /* One for each metric and call path. */
    ARRAY(struct stretch) critical;       /* Its parts of the critical path, the last first. */
};

struct blame {
    struct location_blame *locations;
    size_t location_count;
};

/* Takes over each location's waits, and mails severities. */
void blame_run(struct blame *blame, detection_array *waits, const struct trace *trace, const struct trace *widened,
               const struct catalog *catalog, struct slices *slices, struct exchange *exchange);
void blame_free(struct blame *blame);
