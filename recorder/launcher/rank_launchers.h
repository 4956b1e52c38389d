/* Under `mpirun tracerec ./app` there is one tracerec for each rank. They agree through markers. */
#pragma once

#include "recorder/common/job_place.h"
#include "recorder/launcher/options.h"

/* Returns once one of the team has prepared the output for this job. */
bool team_join(const struct job_place *place, const char *stem, const struct options *options, GError **error);

/* Notes that this rank has ended. Returns true for exactly one rank, the last. */
bool team_leave(const struct job_place *place, const char *stem);
