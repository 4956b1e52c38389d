/* Samples each recorded thread's call stack, and measures its time off the CPU. These may change errno. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* Reads the setting. In a program that is journalled from its start, the main thread is sampled from now on. */
void sampler_load(void);
/* Ends the present stretch of computation, where no event does. Returns the present tick. */
uint64_t sampler_note_computing(void);
/*
 * Samples the calling thread, unless that is done already, and has its events measure the time off the CPU. It must run
 * on the thread's own stack.
 */
void sampler_attach(struct journal *journal, uint32_t thread_number);
/* Around a call that sleeps, whose wrapper has this frame. The first returns a site, or 0. Both keep errno. */
uint32_t sampler_begin_sleep(void *const *frame);
void sampler_end_sleep(uint32_t site);
/* Likewise around any call that may block, which counts only inside a GPU's runtime. The first returns a time, or 0. */
uint64_t sampler_begin_wait(void);
void sampler_end_wait(uint64_t start_ns, void *const *frame);
/* Signals must be blocked. */
void sampler_detach(void);
/* In a forked child, where the timer is gone, and its number may come to be one of the program's. */
void sampler_leave_to_parent(void);
