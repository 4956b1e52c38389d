/* Names for the addresses of a process's static variables. */
#pragma once

#include "recorder/finisher/journal/process.h"

/* Returns a new string such as "queue" or "queue+40", or NULL if no symbol covers the address. Thread-safe. */
char *variable_name(const struct process *process, uint64_t address);
