/* Computes beneath each kind of frame that is particular to aarch64, and aborts if it is disturbed. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CASE static __attribute__((noinline)) void

static volatile long sink;
static char signal_stack[256 * 1024];

/* It keeps its return address in a register. */
CASE leaf(void)
{
    for (int i = 0; i < 100; i++)
        sink = sink + i;
}

/* Some of its time is spent in the procedure linkage table, which has no unwind tables. */
CASE compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;) {
        for (int i = 0; i < 1000; i++) {
            leaf();
            sink = getpagesize();
        }
    }
}

CASE plainly(void)
{
    compute();
}

CASE handle(int number)
{
    assert((uintptr_t)&number - (uintptr_t)signal_stack < sizeof signal_stack);
    compute();
}

CASE interrupted(void)
{
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

/* The frame's size depends on the length of the vectors. */
CASE with_vectors(void)
{
#ifdef __ARM_FEATURE_SVE
    __SVFloat64_t vector;
    __asm__ volatile("" : "=w"(vector));
    compute();
    __asm__ volatile("" : : "w"(vector));
#endif
}

static void *wait_for_cancel(void *unused)
{
    pause();
    return unused;
}

/* The C library's signal for this passes through the sampler's handler. */
CASE after_cancelling(void)
{
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, wait_for_cancel, NULL);
        usleep(50000);
        pthread_cancel(thread);
        void *result;
        pthread_join(thread, &result);
        assert(result == PTHREAD_CANCELED);
    }
    compute();
}

int main(void)
{
    plainly();
    interrupted();
    with_vectors();
    after_cancelling();
    puts("done");
    return 0;
}
