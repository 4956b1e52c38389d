/* A lock that a signal handler may take, because it is only ever held within own_stack_run. All zeros is free. */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

struct lock {
    atomic_int state;
};

static inline bool lock_try(struct lock *lock)
{
    return atomic_compare_exchange_strong(&lock->state, &(int){LOCK_FREE}, LOCK_HELD);
}

static inline void lock_acquire(struct lock *lock)
{
    if (lock_try(lock))
        return;
    while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE)
        syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, NULL);
}

static inline void lock_release(struct lock *lock)
{
    if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED)
        syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}
