/* Tells the user what an archive holds, and what it lacks. */
#pragma once

#include "recorder/finisher/archive/archive.h"
#include "recorder/finisher/output.h"

/* `why_missing` is said of the ranks that left no journal, if there are any. */
void outcome_warn(const struct world *world, const struct archive_summary *summary, const char *why_missing);
void outcome_report(const struct world *world, const struct archive_summary *summary, struct output_size size,
                    const char *stem);
