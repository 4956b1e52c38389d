/* Interrupts a thread by the CPU time that it uses, with a signal that the program can neither see nor block. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/*
 * For the calling thread. Returns 0 or an errno. `on_expiry` serves all threads, runs with all signals blocked, and
 * must preserve errno. A timer is not inherited by fork, and exec deletes it along with any pending signal.
 */
int timer_start(int *timer, uint64_t period_ns, void (*on_expiry)(ucontext_t *context));
void timer_stop(int timer);
