/* Under `mpirun tracerec ./app` there is one tracerec for each rank. They agree through markers. */
#pragma once

#include "recorder/common/job_place.h"
#include "recorder/launcher/options.h"

/* Returns once one of them has prepared the output for this job. */
bool rank_launchers_join(const struct job_place *place, const char *stem, const struct options *options,
                         GError **error);

/* Notes that this rank has ended. Returns true for exactly one rank, the last. */
bool rank_launchers_leave(const struct job_place *place, const char *stem);
