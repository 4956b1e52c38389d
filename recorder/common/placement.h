/* The node's cores, and what the launcher and the cgroup allow this process. */
#pragma once

#include "recorder/format/placement.h"

#include <stdbool.h>

/* The text is empty for what is not known. */
typedef void placement_note(enum journal_placement_fact fact, const char *text);

/* Passes each fact on. `is_rank` says that a launcher has started the process. Only one thread may call it at a time.
 */
void placement_read(bool is_rank, placement_note *note);
