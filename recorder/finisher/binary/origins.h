/* Which loop of the source each loop of the machine code was made from. */
#pragma once

#include "recorder/finisher/binary/nest.h"
#include "recorder/finisher/symbols/source.h"

/*
 * Returns the place of each loop's statement, by the loop's number. One without a file is not known. A loop's scope
 * holds those of the loops within it. Free the result with g_free.
 */
struct source_place *origins_find(const struct graph *graph, const GPtrArray *loops, struct source_index *sources);
