/* Converts the records of OpenMP. */
#pragma once

#include "recorder/finisher/convert/adapter.h"

/* It puts a process's threads in order, and so must come before the adapters that keep anything of a thread's journal.
 */
extern const struct adapter omp_adapter;

/* Whether the thread's innermost scope is a barrier, or a wait for tasks or for a lock. */
bool omp_thread_is_waiting(const struct thread *thread);
