#pragma once

#include <stdint.h>

/* The script of a simulated run: free of deadlock, and with no effect before its cause. The caller frees it. */
char *random_trace_script(uint32_t seed);
