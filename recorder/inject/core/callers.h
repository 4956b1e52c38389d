/* Whose call is it? Runtimes, allocators and the recorder make calls of their own, which are not recorded. */
#pragma once

#include "recorder/format/io.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/unwind/stack.h"

static inline bool region_accesses_files(const struct region *region)
{
    return region && journal_role_accesses_files(region->paradigm, region->role);
}

/* Notes that a function has been called as PMPI_X. */
void callers_note_profiling_call(const struct region *region);

/* Whether a return address alone proves that the MPI library made the call. */
bool caller_is_mpi(uintptr_t return_address);
/* Whether it shows that a thread or a lock is not the program's. */
bool caller_is_runtime(uintptr_t return_address);
/* Decides what those two leave open, from the whole stack. */
bool callers_are_internal(const struct region *region, const struct stack *stack);
/* Whether the call comes from a signal handler that has interrupted the recorder. */
bool callers_interrupt_recorder(const struct stack *stack);
