/* Samples each recorded thread's call stack, and measures its time off the CPU. These may change errno. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* Reads the setting. In a program that is journalled from its start, the main thread is sampled from now on. */
void sampler_load(void);
/* Ends the present stretch of computation, ahead of opening the thread's journal. */
void sampler_note_computing(void);
/* Samples the calling thread, unless that is done already, and has its events measure the time off the CPU. */
void sampler_attach(struct journal *journal, uint32_t thread_number);
void sampler_detach(void);
