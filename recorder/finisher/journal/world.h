/* The processes of one MPI_COMM_WORLD, or all those without MPI, which become one archive. */
#pragma once

#include "recorder/finisher/journal/process.h"

struct world {
    const char *job; /* NULL without MPI */
    uint32_t size;
    struct process **ranks; /* NULL for a rank that left no journal */
    uint64_t origin_ns;     /* the real time at which the archive's clock is 0 */
    uint32_t host_count;
};

/*
 * Sorts processes into worlds, the earliest first, and sets their clocks. Those that never started MPI form the last
 * world. If they made no call at all, they count only for want of anything else, or as a rank that is missing.
 * The array frees the worlds, but not the processes.
 */
GPtrArray *worlds_form(GPtrArray *processes, GError **error);
