/*
 * Says what ran in the gaps between a location's events.
 *
 * A gap keeps the frame that the events around it share, so every sum down to that frame stays exact. It gets a pool
 * as well, a list of sampled call paths with their counts, among which later stages divide what they find in it.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

void samples_pool(struct trace *trace, struct exchange *exchange);
