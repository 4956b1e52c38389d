#pragma once

#include <stdint.h>

enum clocks {
    TRUE_CLOCKS,
    SKEWED_NODES, /* With more drift than a fit will follow. */
    SKEWED_RANKS  /* All on one node, so that no fit helps at all. */
};

/* The script of a simulated run: free of deadlock, and with no effect before its cause. The caller frees it. */
char *random_trace_script(uint32_t seed, enum clocks clocks);

/* With parallel regions, tasks and locks too. work0, work1 and work2 take the given percentages of their usual time. */
char *random_hybrid_script(uint32_t seed, const int percentages[static 3]);
