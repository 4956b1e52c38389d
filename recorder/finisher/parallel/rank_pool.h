/* Works on ranks in parallel, with a bounded number of locations at a time. */
#pragma once

#include "recorder/finisher/convert/convert.h"

/* Calls `function(rank, shared)` for each rank of the share. */
void ranks_run(GFunc function, struct rank *ranks, uint32_t count, struct share share, void *shared);
