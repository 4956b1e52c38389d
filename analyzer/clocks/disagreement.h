/* A node has one clock, but some recorders count each process's time from that process's own start. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/*
 * Marks, by process, all processes of each node that has violations within itself which are too large or too many to
 * be jitter. Returns whether there is such a node. All workers get the same answer.
 */
bool disagreeing_nodes_mark(const struct trace *trace, const struct exchange *exchange, bool *is_marked);
