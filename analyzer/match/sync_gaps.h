/* What gaps mean for the waits of a process's threads. */
#pragma once

#include "analyzer/model/trace.h"

struct sync_gaps;

/* While the completions of tasks still name those tasks. NULL for a process without gaps. */
struct sync_gaps *sync_gaps_open(struct trace *trace, uint32_t rank);
void sync_gaps_close(struct sync_gaps *gaps);

/* After a sync is matched as usual: corrects what it awaited, or lists its call as not measured. */
void sync_gaps_review(const struct sync_gaps *gaps, struct sync *sync);
