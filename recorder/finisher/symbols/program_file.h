/* What keeps a preloaded library from a program's calls, as far as its file tells. */
#pragma once

#include <stdbool.h>

/* Both are false for a file that cannot be read, or is no executable. They are thread-safe. */
bool program_is_static(const char *path);
bool program_has_mpi_linked_in(const char *path);
