/* The processor's own clock, which is quicker to read than the system's. Its rate has to be measured. */
#pragma once

#include <stdint.h>

/* The kernel's name for it. */
#define PROCESSOR_CLOCK_SOURCE "tsc"

static inline uint64_t processor_clock_read(void)
{
    return __builtin_ia32_rdtsc();
}
