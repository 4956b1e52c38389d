/*
 * Whatever takes much stack, a lock or a file runs on a stack of the recorder's own, with all signals blocked. So it
 * cannot overflow a small stack of the program, and no handler can find one of the recorder's locks held by its own
 * thread, or jump out and leave it so.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Set under Valgrind, which takes a switch of stacks for a huge frame, and knows only glibc's kinds of thread. */
extern bool process_is_emulated;

/* Gives the calling thread its stack, unless it has one. Returns 0 or an errno. Until then, each use maps one. */
int own_stack_open(void);
void own_stack_close(void);
/* Its size is 0 if the thread has none. */
stack_t own_stack_extent(void);

/* Whether the calling thread is within one of the following. */
bool own_stack_is_in_use(void);

/* These preserve errno, and may be nested. */
void own_stack_run(void (*function)(void *), void *argument);
/* For a signal handler that has all signals blocked already. */
void own_stack_run_blocked(void (*function)(void *), void *argument);
/* For code that calls into other libraries: it gets a large stack, and cannot be cancelled. */
void own_stack_run_large(void (*function)(void *), void *argument);

/* Blocks glibc's own signals too. Returns the earlier mask. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);
