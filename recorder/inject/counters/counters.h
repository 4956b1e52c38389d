/* The counters of --counters. Each function concerns the calling thread, and does nothing if it has none. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* At start-up. In a process that is already recorded, the main thread's counters start here. */
void counters_load(void);

/* Starts the counters or resumes those that run, and has journal_count read them. */
void counters_attach(struct journal *journal);
/* Stops them, as the thread ends. */
void counters_detach(void);

/* What is counted between these two is the recorder's, and is left out of all later readings. They do not nest. */
void counters_pause(void);
void counters_resume(void);
