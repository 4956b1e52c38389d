/* The process's memory over time, and the limits on it. Nothing here changes errno. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* Once the process file is there, on the recorder's large stack. */
void memory_use_start(void);
/* Takes a reading if one is due, which it seldom is. Any thread may call it, in a signal handler too. */
void memory_use_check(uint64_t tick);
/* Has a thread's events do that, unless they make another periodic check, which must then call memory_use_check. */
void memory_use_attach(struct journal *journal);
void memory_use_end(void);
