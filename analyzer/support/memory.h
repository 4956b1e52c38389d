#pragma once

#include <stddef.h>

/*
 * The least of what the machine and this process's cgroups have, divided among so many processes, and of what
 * `ulimit -d` gives each. `root` is put before the paths of /proc and /sys.
 */
size_t memory_allowed(const char *root, unsigned processes);

/* Ends the process with a message. */
_Noreturn void memory_exhausted(size_t needed);
