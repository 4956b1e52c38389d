/*
 * The copies of tracerec that a launcher has started share nothing but a file system, which may have no locks. So they
 * agree by creating files: only one can be the first.
 */
#pragma once

#include "recorder/common/job_place.h"

/* How long a copy waits for another, and how often it looks. */
enum { MARKER_TIMEOUT_US = 60 * 1000 * 1000, MARKER_POLL_US = 50000 };

/* Returns 0 or an errno. */
int marker_create(const char *path);

/* The journal folder's path, the infix, and a digest of the job's name. */
char *job_path(const struct job_place *place, const char *stem, const char *infix);

enum end_order { ENDED_LAST, ENDED_EARLIER, END_ORDER_UNKNOWN };

/* Notes in `folder` that this copy is done. Exactly one learns that it is the last. A failure is reported. */
enum end_order markers_note_end(const struct job_place *place, const char *folder);
