/*
 * Prints the median microseconds for which a spinning thread is interrupted at a tick of the kernel's, at a given depth
 * of its stack: sample_cost DEPTH. It needs a core of its own.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TICK_COUNT = 300 };

static long gaps[TICK_COUNT];
static volatile int level;

static long clock_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The coarse clock moves once for each tick, whose interruption is the longest in that time. */
static void ticks_measure(void)
{
    long before = clock_ns(CLOCK_MONOTONIC), tick = clock_ns(CLOCK_MONOTONIC_COARSE), longest = 0;
    for (int count = 0; count < TICK_COUNT;) {
        long coarse = clock_ns(CLOCK_MONOTONIC_COARSE), now = clock_ns(CLOCK_MONOTONIC);
        longest = now - before > longest ? now - before : longest;
        before = now;
        if (coarse != tick) {
            gaps[count++] = longest;
            tick = coarse;
            longest = 0;
        }
    }
}

static __attribute__((noinline)) void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        ticks_measure();
    level = depth;
}

static int gap_compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
    descend((int)strtol(argv[argc - 1], NULL, 10));
    qsort(gaps, TICK_COUNT, sizeof *gaps, gap_compare);
    long median = gaps[TICK_COUNT / 2];
    printf("%.2f\n", (double)median * 1e-3);
    return 0;
}
