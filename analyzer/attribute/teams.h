/*
 * Puts each worker's part of a parallel region below the call path at which its master forked the team, and stretches
 * it from the fork to the join. It also finds the call paths of tasks that moved from one thread to another.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

void teams_attach(struct trace *trace, struct exchange *exchange);
