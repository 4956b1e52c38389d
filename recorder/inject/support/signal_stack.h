/*
 * Samples must not run on the program's stacks, which may be nearly full, so the kernel is given the recorder's own as
 * the thread's signal stack. The program notices nothing: the signal stack that it sets is only noted, and a handler
 * with SA_ONSTACK is moved to where it would have run.
 */
#pragma once

#include "recorder/inject/arch/stacks.h"

#include <stdbool.h>

/*
 * For the calling thread, which has its own stack and all signals blocked. Returns false if the program's signal stack
 * has to stay with the kernel. If that happens later, `on_loss` is called on this thread.
 */
bool signal_stack_open(void (*on_loss)(void));
/* Gives the kernel the program's signal stack. Signals must be blocked. */
void signal_stack_close(void);
/* For a runtime that asks the kernel for the signal stack, and expects its handlers to run there. */
void signal_stacks_share(void);

/* From a handler with SA_ONSTACK and all signals blocked, goes on in a handler that is not ours. */
_Noreturn void signal_deliver(int number, struct signal_frame frame, signal_handler *handler, uint64_t blocked);
