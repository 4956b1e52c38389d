/*
 * Estimates what the patterns would have found in a run's gaps. A call is measured if it ends in a common stretch, and
 * its other side is known. The other calls of its path get the same part of their time, which is exact.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/stretches.h"
#include "analyzer/replay/sum_table.h"

/* Of all locations. Its arrays are NULL for a run without gaps. */
struct estimates {
    int64_t *differences;   /* By metric and stretch: between what the stretches before a gap and after it say. */
    int64_t *uncertainties; /* By metric, of its total: about two standard errors. */
    int64_t *unmeasured;    /* By call path: time in functions that may wait, where no such call is measured. */
};

void estimates_init(struct estimates *estimates, const struct trace *trace, const struct catalog *catalog);
void estimates_free(struct estimates *estimates);

/* After all locations, on all workers. */
void estimates_conclude(struct estimates *estimates, const struct trace *trace, const struct catalog *catalog,
                        const struct network *network);

/* Of estimates that rest on too little. */
void estimates_warn(const struct estimates *estimates, const struct trace *trace, int64_t all_time,
                    GPtrArray *warnings);

/* Whether a run with gaps has only an estimate of the metric. */
bool metric_is_estimated(const struct catalog *catalog, uint32_t metric);

/* One location's. */
struct measured_calls {
    byte_array is_measured; /* By position: the stay there. */
    bool *is_exact;         /* By metric: it is detected in the sums of gaps too, as polling is. */
    struct slicing slicing; /* A slice for each stretch. */
    struct sum_table sums;  /* For the caller to fill with what is detected in those stays. */
};

void measured_calls_find(struct measured_calls *measured, const struct trace *trace, const struct location *location,
                         const packet_array *detections, const struct catalog *catalog);

/* `measured` is NULL in a run without gaps. */
static inline bool detection_counts(const struct measured_calls *measured, uint32_t metric, uint32_t position)
{
    return !measured || measured->is_measured.items[position] || measured->is_exact[metric];
}

/* Adds the estimates for the other stays to the table, and frees `measured`. From any thread. */
void estimates_add(struct estimates *estimates, struct measured_calls *measured, const struct trace *trace,
                   struct location *location, struct sum_table *table);
