#pragma once

#include "analyzer/read/trace.h"
#include "analyzer/replay/tally.h"

/* Sums a location's time, visits, operations and bytes into an empty tally by the nodes of its call tree. */
void profile_location(const struct location *location, struct tally *tally);
