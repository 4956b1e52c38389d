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
