/* Whose call is it? The MPI library and its language bindings make MPI calls of their own, which are not recorded. */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/unwinder.h"

/* Notes that a function, given as MPI_X, has been called as PMPI_X. The name must stay valid. */
void callers_note_profiling_call(const char *name);

/* Decides what module_is_runtime leaves open, from the whole stack. */
bool callers_are_internal(const struct region *region, const struct stack *stack);
