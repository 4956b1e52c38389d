/* Two threads use memory in the way that the argument names, each for half a second of CPU time. */
#include "cpu_time.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { THREADS = 2, LINE = 64, PAGE = 4096, BATCH = 200000, TURNS = 2 };
enum { LARGE_COUNT = 1 << 23, SMALL_COUNT = 1 << 9 };
static const double seconds = 0.5;

static _Alignas(LINE) long counts[THREADS];
static struct {
    _Alignas(LINE) long count;
} padded[THREADS];
static _Alignas(LINE) long table[THREADS] = {1, 2};
static _Alignas(LINE) long total;
static long large[LARGE_COUNT], small[SMALL_COUNT];
static _Thread_local long private_count;

static __attribute__((noinline)) void count_up(volatile long *count, double duration)
{
    FOR_CPU_SECONDS (duration)
        for (int i = 0; i < BATCH; i++)
            ++*count; /* counting */
}

static __attribute__((noinline)) void look_up(const volatile long *entry)
{
    FOR_CPU_SECONDS (seconds)
        for (int i = 0; i < BATCH; i++)
            (void)*entry;
}

static __attribute__((noinline)) void count_atomically(void)
{
    FOR_CPU_SECONDS (seconds) {
        for (int i = 0; i < BATCH; i++) {
#pragma omp atomic
            total++;
        }
    }
}

static __attribute__((noinline)) long read_arrays(unsigned long state)
{
    long sum = 0;
    FOR_CPU_SECONDS (seconds) {
        for (int i = 0; i < BATCH; i++) {
            state = state * 6364136223846793005UL + 1;
            sum += large[(state >> 32) % LARGE_COUNT] * small[i % SMALL_COUNT];
        }
    }
    return sum;
}

static void take_turns(int thread)
{
    for (int turn = 0; turn < TURNS * THREADS; turn++) {
        if (turn % THREADS == thread)
            count_up(&counts[thread], seconds / TURNS);
#pragma omp barrier
    }
}

static void run_arrays(void)
{
    memset(large, 1, sizeof large);
    small[0] = 1;
    unsigned long sum = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : sum)
    sum += read_arrays(omp_get_thread_num());
    printf("sum %lu\n", sum);
}

/* The second block has the first one's address. */
static void run_reuse(void)
{
    long *first = malloc(THREADS * sizeof *first); /* first block */
    *first = 0;
    printf("first %p\n", (void *)first);
    count_up(first, seconds / 2);
    free(first);
    long *second = malloc(THREADS * sizeof *second); /* second block */
    *second = 0;
    printf("second %p\n", (void *)second);
    count_up(second, seconds / 2);
    free(second);
}

/* One thread allocates a block and another frees it. Its address then goes to memory that is no block. */
static void run_handover(void)
{
    long *block = NULL;
#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() == 1) {
        block = calloc(LARGE_COUNT, sizeof *block); /* worker's block */
        count_up(block, seconds / 2);
    }
    size_t address = (size_t)block, offset = address % PAGE;
    free(block);
    char *page = mmap((void *)(address - offset), PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    count_up((long *)(page + offset), seconds / 2);
}

/* Returns the first thread's counter, or NULL. */
static long *counters_choose(const char *name, long *heap, long *stack)
{
    if (strcmp(name, "static") == 0)
        return counts;
    if (strcmp(name, "heap") == 0)
        return heap;
    return strcmp(name, "stack") == 0 ? stack : NULL;
}

static void run_team(const char *name)
{
    long *heap = calloc(THREADS, sizeof *heap); /* counters on the heap */
    _Alignas(LINE) long stack[THREADS] = {0};
    long *counters = counters_choose(name, heap, stack);
#pragma omp parallel num_threads(THREADS)
    {
        int thread = omp_get_thread_num();
        long *own = counters ? &counters[thread] : NULL;
        if (strcmp(name, "padded") == 0)
            own = &padded[thread].count;
        else if (strcmp(name, "private") == 0)
            own = &private_count;
        if (own) {
            printf("%d %p\n", thread, (void *)own);
            count_up(own, seconds);
        } else if (strcmp(name, "readonly") == 0) {
            look_up(&table[thread]);
        } else if (strcmp(name, "atomic") == 0) {
            count_atomically();
        } else if (strcmp(name, "turns") == 0) {
            take_turns(thread);
        } else {
            abort();
        }
    }
    free(heap);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "arrays") == 0)
        run_arrays();
    else if (strcmp(argv[1], "reuse") == 0)
        run_reuse();
    else if (strcmp(argv[1], "handover") == 0)
        run_handover();
    else
        run_team(argv[1]);
    return 0;
}
