/* Sums up each location after the replay. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"
#include "analyzer/replay/estimates.h"
#include "analyzer/replay/slices.h"

/* The address that severities are mailed to. */
enum { COLLECTOR = 0 };

/* A cell on its way from its location to the cube. */
struct severity {
    uint32_t metric, callpath;
    int64_t value;
};

/* Mails the sums, adds the series to the slices, and frees the table, which is by the nodes of `tree`. */
void sum_table_mail(struct sum_table *table, const struct trace *trace, const struct call_tree *tree,
                    struct slices *slices, struct outbox *outbox);

/* Takes the detections that the replay has just mailed, and mails the severities. Returns each location's waits. */
detection_array *sum_locations(const struct trace *trace, const struct catalog *catalog, struct slices *slices,
                               struct estimates *estimates, struct exchange *exchange);
