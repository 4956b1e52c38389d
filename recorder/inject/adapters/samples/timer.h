/* Interrupts a thread by the CPU time that it uses, with a signal that the program can neither see nor block. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* Installs the process's handler. `on_expiry` runs with all signals blocked, and must preserve errno. These return 0 or
 * an errno. */
int timers_prepare(void (*on_expiry)(ucontext_t *context));
/* For the calling thread. A timer is not inherited by fork, and exec deletes it along with any pending signal. */
int timer_start(int *timer, uint64_t period_ns);
void timer_stop(int timer);
