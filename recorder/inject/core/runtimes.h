/* Whose threads and locks are they? Those of runtimes, of allocators and of the recorder are not the program's. */
#pragma once

#include "recorder/inject/core/unwinder.h"

/* Whether the return address alone shows that a call is not the program's. Remembers its answers. */
bool runtime_is_caller(uintptr_t return_address);

/* Whether a call is made within MPI, through whatever other libraries. */
bool runtime_is_on_stack(const struct stack *stack);
