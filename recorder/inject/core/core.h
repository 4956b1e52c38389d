/* The core as the adapters that are linked with it see it. */
#pragma once

#include "recorder/inject/core/adapter.h"

/*
 * Starts recording this process's calls, once. Any adapter may be the first to ask, so no MPI is needed. Returns NULL
 * if the process does not run under tracerec, or cannot be recorded.
 */
const struct core *core_start(void);

/* Whether the process runs under tracerec. */
bool core_is_wanted(void);

/* Whether the calling thread has opened a journal, and not closed it yet. */
bool core_thread_has_journal(void);
/* The calling thread's journal, which is opened on first use. NULL if the recording has stopped. */
struct journal *core_thread_journal(void);
/* Like core.enter, but only finds the site, for an adapter that has records of its own. */
struct journal *core_locate(const struct region *region, void *const *frame, uint32_t *site);
