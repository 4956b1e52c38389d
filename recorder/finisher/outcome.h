/* Tells the user what an archive holds, and what it lacks. */
#pragma once

#include "recorder/finisher/archive/archive.h"
#include "recorder/finisher/output.h"

/* Warns of the ranks that left no journal, if there are any. */
void outcome_warn_of_missing(const struct world *world, const char *reason);
void outcome_warn(const struct world *world, const struct archive_summary *summary);
void outcome_report(const struct world *world, const struct archive_summary *summary, struct output_size size,
                    const char *stem);
