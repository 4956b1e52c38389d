/* What glibc has gained since 2.28, the oldest that the recorder supports. */
#pragma once

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void)
{
    return syscall(SYS_gettid);
}

/* A library that is built on an old glibc may run on a new one, so these are wrapped regardless. */
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
#endif
#if !__GLIBC_PREREQ(2, 31)
int pthread_clockjoin_np(pthread_t, void **, clockid_t, const struct timespec *);
#endif

#define EXPORT_AS_VERSION(name, version)              \
    __asm__(".globl " #name "_" version "\n"          \
            ".set " #name "_" version ", " #name "\n" \
            ".symver " #name "_" version ", " #name "@GLIBC_" version)

/*
 * Exports the wrapper of a function that an old glibc lacks, under glibc's versions of it and with no default. Only a
 * program that was linked with the real function finds it; a weak reference or dlsym does not. See glibc.map.
 */
#define EXPORT_SINCE_GLIBC(name, version) \
    EXPORT_AS_VERSION(name, version);     \
    EXPORT_AS_VERSION(name, "2.34")
