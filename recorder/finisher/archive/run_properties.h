/* What was run, and how much memory it took, as properties of the machine and of the processes. */
#pragma once

#include "recorder/finisher/convert/options.h"
#include "recorder/finisher/definitions/definitions.h"
#include "recorder/finisher/journal/world.h"

/* After the system tree. `command` may be NULL. */
void run_properties_define(const struct world *world, const struct archive_options *options,
                           struct definitions *definitions, OTF2_GlobalDefWriter *writer);
