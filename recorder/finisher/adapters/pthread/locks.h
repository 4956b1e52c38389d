/* Gives one process's locks their ids, acquisition orders and names. */
#pragma once

#include "recorder/finisher/convert/location.h"
#include "recorder/finisher/journal/process.h"
#include "recorder/format/threads.h"

struct locks *locks_new(const struct process *process, struct definitions *definitions);
void locks_free(struct locks *locks);

/* Names a lock that has no name yet, in place of its variable. */
void locks_name_as(struct locks *locks, uint64_t address, const char *name);

/* Writes an acquisition or a release at the location's time. The records of all threads come in the order of time. */
void locks_write(struct locks *locks, struct location *location, const struct journal_lock *record);
