/* The stage that gives each location's time to call paths. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/*
 * Puts each worker's part of a parallel region below the call path at which its master forked the team, and stretches
 * it from the fork to the join. It also finds the call paths of tasks that moved from one thread to another.
 */
void teams_attach(struct trace *trace, struct exchange *exchange);

/* After the samples are pooled. Pairs each kernel and copy with the call that launched it, and puts it below that
 * call's path. */
void launches_attach(struct trace *trace, struct exchange *exchange, GPtrArray *warnings);

/* Keeps the computation before MPI_Init and after MPI_Finalize with the program, despite file calls there. */
void start_up_attribute(struct trace *trace, struct exchange *exchange);

/*
 * Says what ran in the bursts between a location's events.
 *
 * A burst keeps the frame that the events around it share, so every sum down to that frame stays exact. It gets a pool
 * as well, a list of sampled call paths with their counts, among which later stages divide what they find in it.
 */
void samples_pool(struct trace *trace, struct exchange *exchange);
