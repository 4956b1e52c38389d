/* Call paths as people read them. Every function returns a new string. */
#pragma once

#include "analyzer/read/trace.h"

/* A function's name without its C++ parameters and template arguments, and no longer than a third of a line or two. */
char *name_of_region(const struct region *region);

/* "main > solve > MPI_Recv", without the program and with as many outer frames left out as it takes to fit. */
char *name_of_callpath(const struct trace *trace, uint32_t callpath, size_t width);

/* "halo.c:42": where the call path's region is called, or else where it is defined. NULL if neither is known. */
char *name_of_source(const struct trace *trace, uint32_t callpath);

/* The two together: "main > solve > MPI_Recv (halo.c:42)". */
char *name_of_place(const struct trace *trace, uint32_t callpath, size_t width);
