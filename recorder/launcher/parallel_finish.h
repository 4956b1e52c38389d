/*
 * Under `mpirun tracerec --finish` each process converts a share of the ranks, and the last one to end joins the
 * shares. None waits for another's work, so one that dies cannot hang the rest.
 */
#pragma once

#include "recorder/common/job_place.h"
#include "recorder/finisher/finish.h"

/* A process that has left its share for another to join returns FINISH_DONE. */
enum finish_result parallel_finish_run(const struct job_place *place, const char *stem,
                                       const struct archive_options *options);
