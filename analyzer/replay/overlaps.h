/*
 * Decides what becomes of the claims on one location, so that no pattern has to. A claim counts only during its call's
 * own time; overlapping claims for a metric count once; a metric stays within its parent; and of siblings that claim an
 * instant, the first in the catalog gets it.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"
#include "analyzer/replay/tally.h"

/*
 * Takes the location's parcels of claims. The tally is by the nodes of its call tree. Returns the waits that enter the
 * causal graph: in order, and each instant once.
 */
claim_array settle_claims(struct location *location, parcel_array *parcels, struct tally *tally);
