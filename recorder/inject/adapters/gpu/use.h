/*
 * Whether the program uses a GPU. That a runtime is loaded says little: MPI, hwloc and Python's packages load one
 * wherever they find it, and a build for GPUs may run without any.
 */
#pragma once

#include "recorder/inject/unwind/stack.h"

/* The first that the program was seen to use, or NULL. */
extern const struct gpu_runtime *_Atomic gpu_runtime_in_use;

static inline bool gpu_is_used(void)
{
    return atomic_load_explicit(&gpu_runtime_in_use, memory_order_relaxed);
}

void gpu_adapter_inspect(const struct module *module);
/* Journals the runtime in use, if there is one. The use may have begun before the recording. */
void gpu_use_journal(void);
void gpu_use_leave_to_parent(void);

/*
 * If the stack lies within a runtime that is in use, this drops all that the runtime has called, and marks the frame
 * through which it was entered. The stack may itself be the first sign of that use.
 */
bool stack_cut_at_gpu_call(struct stack *stack);
