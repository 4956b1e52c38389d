/* The counters of --counters. Each function concerns the calling thread, and does nothing if it has none. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* At start-up. In a process that is already recorded, the main thread's counters start here. */
void counters_load(void);

/* Starts the counters or resumes those that run, and has journal_count read them. */
void counters_attach(struct journal *journal);
/* Stops them, as the thread ends. */
void counters_detach(void);

/* At the main thread's exit. The counters run on, for calls from a library's destructor. */
void counters_journal_last(void);
/* For a signal handler. PAPI lies in a namespace of its own, through which no stack can be unwound. */
bool counters_are_being_read(void);

/* What is counted between these two is the recorder's, and is left out of all later readings. They do not nest. */
void counters_pause(void);
void counters_resume(void);
