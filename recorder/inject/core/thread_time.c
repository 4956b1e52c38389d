#include "recorder/inject/core/thread_time.h"

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/support/lock.h"

#include <pthread.h>

/* A thread cannot measure its own end, so it is given a generous allowance for that. */
enum { THREAD_END_NS = 2000 * 1000, HELPER_END_NS = 200 * 1000 };

static struct lock list_lock;
static LIST_HEAD(, thread_time) running;
static clockid_t main_clock;
/* Of the recorded threads that have ended, and of those of a program that this one has replaced by exec. */
static _Atomic uint64_t ended_ns;

void thread_times_reset(void)
{
    list_lock = (struct lock){0};
    LIST_INIT(&running);
    pthread_getcpuclockid(pthread_self(), &main_clock);
    uint64_t main_ns = clock_read_ns(main_clock);
    ended_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - main_ns;
}

void thread_time_open(struct thread_time *time)
{
    pthread_getcpuclockid(pthread_self(), &time->clock);
    lock_acquire(&list_lock);
    LIST_INSERT_HEAD(&running, time, link);
    lock_release(&list_lock);
}

void thread_time_close(struct thread_time *time)
{
    lock_acquire(&list_lock);
    LIST_REMOVE(time, link);
    ended_ns += clock_read_ns(time->clock) + THREAD_END_NS;
    lock_release(&list_lock);
}

void thread_time_add_helper(void)
{
    ended_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + HELPER_END_NS;
}

/* The whole is read first, so that threads that run on cannot add to the difference. */
uint64_t thread_times_unrecorded_ns(void)
{
    uint64_t all_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    lock_acquire(&list_lock);
    uint64_t recorded_ns = ended_ns + clock_read_ns(main_clock);
    for (const struct thread_time *time = LIST_FIRST(&running); time; time = LIST_NEXT(time, link))
        recorded_ns += clock_read_ns(time->clock);
    lock_release(&list_lock);
    return all_ns > recorded_ns ? all_ns - recorded_ns : 0;
}
