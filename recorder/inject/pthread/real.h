/* The functions that the program would have called. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* clang-format off */
#define REAL_FUNCTIONS(X)                                                                               \
    X(mutex_lock) X(mutex_unlock) X(mutex_timedlock) X(mutex_clocklock)                                 \
    X(rwlock_rdlock) X(rwlock_timedrdlock) X(rwlock_clockrdlock)                                        \
    X(rwlock_wrlock) X(rwlock_timedwrlock) X(rwlock_clockwrlock) X(rwlock_unlock)                       \
    X(cond_clockwait) X(barrier_wait) X(create) X(join) X(timedjoin_np) X(clockjoin_np)
/* Those of versions.map. */
#define REAL_VERSIONED_FUNCTIONS(X) X(cond_wait) X(cond_timedwait) X(cond_signal) X(cond_broadcast)
/* clang-format on */

#define REAL_MEMBER(name) __typeof__(pthread_##name) *(name);

struct real_functions {
    REAL_FUNCTIONS(REAL_MEMBER)
    REAL_VERSIONED_FUNCTIONS(REAL_MEMBER)
    bool is_bound;
};

extern struct real_functions real_functions;

void real_bind(void);

/* Other libraries' constructors call before ours has run. No thread is created unbound, so this needs no lock. */
static inline const struct real_functions *real(void)
{
    if (__builtin_expect(!real_functions.is_bound, 0))
        real_bind();
    return &real_functions;
}
