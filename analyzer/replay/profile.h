#pragma once

#include "analyzer/model/trace.h"
#include "analyzer/replay/sum_table.h"

/* Sums a location's time, visits, operations and bytes into an empty table by the nodes of its call tree. */
void profile_location(const struct trace *trace, struct location *location, struct sum_table *table);

/* Charges a worker's time outside its teams to what its master did meanwhile. The table is by the master's nodes. */
void profile_idle_worker(const struct trace *trace, const struct location *worker, struct sum_table *table);
