/* Call paths as people read them. Every function returns a new string. */
#pragma once

#include "analyzer/model/trace.h"

/* A function's name without its C++ parameters and template arguments, and no longer than a third of a line or two. */
char *name_of_region(const struct region *region);

/* "main > solve > MPI_Recv", without the program and with as many outer frames left out as it takes to fit. */
char *name_of_callpath(const struct trace *trace, uint32_t callpath, size_t width);

/* "halo.c:42": where the call path's region is called, or else where it is defined. NULL if neither is known. */
char *name_of_source(const struct trace *trace, uint32_t callpath);

/* The two together: "main > solve > MPI_Recv (halo.c:42)". */
char *name_of_place(const struct trace *trace, uint32_t callpath, size_t width);

enum { NAME_WIDTH = 70 };

/* For where its function is named too: "loop at mesh.c:91", or without debug information "loop at +0xc0". */
char *name_of_loop(const struct trace *trace, uint32_t callpath);

/* "`refine` (mesh.c:88)", "`refine` (loop at mesh.c:91)", "time off the CPU in `main`". */
char *name_with_source(const struct trace *trace, uint32_t callpath);

/* The innermost function or construct of the program's own that holds the call path. */
char *name_of_caller(const struct trace *trace, uint32_t callpath);

/* "ranks 0-3", or with threads "thread 1 of rank 2". Streams go by their devices, where a rank has several. */
char *name_of_locations(const struct trace *trace, const uint32_t *locations, size_t count, bool with_threads);
