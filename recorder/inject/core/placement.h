/* The node's cores, and what the launcher and the cgroup allow this process. */
#pragma once

#include <stdbool.h>

/* Once, as the process file is created. `is_rank` says that a launcher has started the process. */
void placement_journal(bool is_rank);
