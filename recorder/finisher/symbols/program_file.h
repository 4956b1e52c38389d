/* What keeps a preloaded library from a program's calls, as far as its file tells. */
#pragma once

enum { PROGRAM_IS_STATIC = 1, PROGRAM_HAS_MPI = 2 /* linked into it */ };

/* None for a file that cannot be read, or is no executable. Not thread-safe. */
unsigned program_traits(const char *path);
