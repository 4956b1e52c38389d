/* The functions of the C library that ours hide. All are looked up at once, before the program has threads. */
#pragma once

#include "recorder/inject/loader/glibc.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* What longjmp becomes with _FORTIFY_SOURCE. */
_Noreturn void __longjmp_chk(struct __jmp_buf_tag *target, int value); // NOLINT(readability-redundant-declaration)

/* clang-format off */
#define NEXT_FUNCTIONS(X)                                                                                     \
    X(pthread_mutex_lock) X(pthread_mutex_unlock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock)       \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock)                      \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock)                      \
    X(pthread_rwlock_unlock) X(pthread_cond_clockwait) X(pthread_barrier_wait)                                \
    X(pthread_create) X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(pthread_cancel)       \
    X(sem_wait) X(sem_timedwait) X(sem_post) X(sched_yield) X(syscall)                                        \
    X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(ioctl) X(poll)                                       \
    X(sigaction) X(sigaltstack) X(signal) X(__sysv_signal) X(__longjmp_chk)                                   \
    X(dladdr) X(dlclose) X(fpathconf)
/* Those of pthread/versions.map. */
#define NEXT_VERSIONED_FUNCTIONS(X) \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_signal) X(pthread_cond_broadcast)
/* clang-format on */

#define NEXT_MEMBER(name) __typeof__(name) *(name);

struct next_functions {
    NEXT_FUNCTIONS(NEXT_MEMBER)
    NEXT_VERSIONED_FUNCTIONS(NEXT_MEMBER)
    bool is_bound;
};

extern struct next_functions next_functions;

void next_functions_bind(void);

/* Calls may come before any constructor. No thread is created unbound, so this needs no lock. */
static inline const struct next_functions *next_functions_get(void)
{
    if (__builtin_expect(!next_functions.is_bound, 0))
        next_functions_bind();
    return &next_functions;
}

#define NEXT(name) (next_functions_get()->name)
