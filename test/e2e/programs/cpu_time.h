/*
 * For computation that must be sampled. The kernel samples a thread only if that is running at a tick, and reading a
 * CPU clock, also through clock() or RUSAGE_SELF, ends a time slice that is used up. On a shared core, a loop that
 * watches such a clock can miss every tick. This reading lags by up to a tick, and leaves the slice alone.
 */
#pragma once

#include <sys/resource.h>

static inline double cpu_seconds_at_tick(void)
{
    /* RUSAGE_THREAD, which would need _GNU_SOURCE. */
    enum { OF_THREAD = 1 };
    struct rusage usage;
    getrusage(OF_THREAD, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

#define FOR_CPU_SECONDS(seconds) for (double end = cpu_seconds_at_tick() + (seconds); cpu_seconds_at_tick() < end;)
