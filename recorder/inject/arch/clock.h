/* The processor's own clock, which is quicker to read than the system's. Its rate has to be measured. */
#pragma once

#include <stdint.h>

#ifdef __x86_64__
/* The kernel's name for it. */
#define PROCESSOR_CLOCK_SOURCE "tsc"

static inline uint64_t processor_clock_read(void)
{
    return __builtin_ia32_rdtsc();
}
#else
#define PROCESSOR_CLOCK_SOURCE "arch_sys_counter"

/* Without the barrier, it may be read long before the instructions that precede it. */
static inline uint64_t processor_clock_read(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#endif
