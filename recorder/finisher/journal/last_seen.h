/* When a process that never exited was last known to live. Its own records end at its last event, even in a hang. */
#pragma once

#include "recorder/finisher/journal/process.h"

/* Notes in the journal folder that a process of this host lives now, or is a child that has only just ended. */
void last_seen_write(const char *journal, uint32_t pid);
/* The same for each running process of this host that has its files in `folder`. */
void last_seen_write_all(const char *journal, const char *folder);

void last_seen_read(struct process *process, const char *journal);
/* In the archive's time. A busy process also shows that it lives by its readings of memory. */
uint64_t last_seen_time(const struct process *process);
