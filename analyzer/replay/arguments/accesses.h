/* Makes the samples ready for the patterns: what each stands for, and what else touched its cache line. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* Once the clocks are right. Without `weigh_all`, only the samples of locations that have accesses get a weight. */
void accesses_index(struct trace *trace, bool weigh_all, struct exchange *exchange);

/* The access so many places after (or before) this one on its cache line, or NULL. */
const patan_access *access_neighbour(const struct process *process, const struct access *access, int step);
