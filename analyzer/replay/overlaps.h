/*
 * Resolves what the patterns detected on one location, so that no pattern has to. A detection counts only during its
 * call's own time; overlapping ones for a metric count once; a metric stays within its parent; and of siblings that
 * detect the same instant, the first in the catalog gets it.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"
#include "analyzer/replay/estimates.h"

/*
 * Takes the location's packets of detections. The table is by the nodes of its call tree. Returns the waits that enter
 * the causal graph: in order, and each instant once. In a run with gaps only the measured calls count.
 */
detection_array detections_resolve(struct location *location, packet_array *packets, struct sum_table *table,
                                   struct measured_calls *measured);
