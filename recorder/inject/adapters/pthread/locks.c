/*
 * Mutexes and read-write locks. A lock is first tried, and only a call that finds it taken is recorded. An unlock is
 * recorded only while such a call waits. The try functions never wait, and are not intercepted.
 */
#include "recorder/inject/adapters/pthread/locks.h"

#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/adapters/pthread/waiters.h"

#include <errno.h>
#include <linux/futex.h>

/* A call with a bad deadline may fail even if the lock is free, so it must not be tried first. */
static bool deadline_is_valid(clockid_t clock, const struct timespec *deadline)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline && deadline->tv_nsec >= 0 &&
           deadline->tv_nsec < 1000000000;
}

static int lock_return(struct journal *journal, const void *lock, uint32_t flags, int error)
{
    if (journal) {
        waiters_remove(lock);
        if (error == 0 || error == EOWNERDEAD)
            call_note_lock(journal, JOURNAL_LOCK_ACQUIRE, lock, flags, journal_now_returning(journal));
        call_return(journal);
    }
    return error;
}

/* `time` was read while the lock was still held. */
static int unlock_return(struct journal *journal, const void *lock, uint32_t flags, uint64_t time, int error)
{
    if (error == 0)
        call_note_lock(journal, JOURNAL_LOCK_RELEASE, lock, flags, time);
    call_return(journal);
    return error;
}

/* ---- Mutexes ---- */

/* A robust mutex is looked at and not tried: glibc's trylock leaves one that is not recoverable locked for ever. */
static bool mutex_is_robust(const pthread_mutex_t *mutex)
{
    return mutex->__data.__kind & MUTEX_ROBUST;
}

static bool mutex_try(pthread_mutex_t *mutex)
{
    return thread_is_recorded() && !mutex_is_robust(mutex) && pthread_mutex_trylock(mutex) == 0;
}

static struct journal *mutex_enter(struct call call, const pthread_mutex_t *mutex)
{
    if (mutex_is_robust(mutex) && (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) & FUTEX_TID_MASK) == 0)
        return NULL;
    return call_enter_wait(call, mutex);
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (!thread_is_recorded())
        return NEXT(pthread_mutex_lock)(mutex);
    if (mutex_try(mutex))
        return 0;
    struct journal *journal = mutex_enter(THIS_CALL(WRAPPER), mutex);
    return lock_return(journal, mutex, 0, CALL_BLOCKING(journal, NEXT(pthread_mutex_lock)(mutex)));
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
    if (!deadline_is_valid(CLOCK_REALTIME, abstime))
        return NEXT(pthread_mutex_timedlock)(mutex, abstime);
    if (mutex_try(mutex))
        return 0;
    struct journal *journal = mutex_enter(THIS_CALL(WRAPPER), mutex);
    return lock_return(journal, mutex, 0, NEXT(pthread_mutex_timedlock)(mutex, abstime));
}

EXPORTED int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid, const struct timespec *abstime)
{
    if (!deadline_is_valid(clockid, abstime))
        return NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime);
    if (mutex_try(mutex))
        return 0;
    struct journal *journal = mutex_enter(THIS_CALL(WRAPPER), mutex);
    return lock_return(journal, mutex, 0, NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
}
EXPORT_SINCE_GLIBC(pthread_mutex_clocklock, "2.30");

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (!waiters_exist(mutex) || mutex_is_held_repeatedly(mutex))
        return NEXT(pthread_mutex_unlock)(mutex);
    struct journal *journal = call_enter_wake(THIS_CALL(WRAPPER), mutex);
    if (!journal)
        return NEXT(pthread_mutex_unlock)(mutex);
    uint64_t time = journal_now_returning(journal);
    return unlock_return(journal, mutex, 0, time, NEXT(pthread_mutex_unlock)(mutex));
}

/* ---- Read-write locks ---- */

#define RWLOCK_WRAP(name, try, flags, is_valid, parameters, ...)                                               \
    EXPORTED int pthread_##name parameters                                                                     \
    {                                                                                                          \
        if (!thread_is_recorded() || !(is_valid))                                                              \
            return NEXT(pthread_##name)(__VA_ARGS__);                                                          \
        if (try(rwlock) == 0)                                                                                  \
            return 0;                                                                                          \
        struct journal *journal = call_enter_wait(THIS_CALL(WRAPPER), rwlock);                                 \
        return lock_return(journal, rwlock, flags, CALL_BLOCKING(journal, NEXT(pthread_##name)(__VA_ARGS__))); \
    }

#define RWLOCK_WRAP_ALL(verb, flags)                                                                             \
    RWLOCK_WRAP(rwlock_##verb, pthread_rwlock_try##verb, flags, true, (pthread_rwlock_t * rwlock), rwlock)       \
    RWLOCK_WRAP(rwlock_timed##verb, pthread_rwlock_try##verb, flags, deadline_is_valid(CLOCK_REALTIME, abstime), \
                (pthread_rwlock_t * rwlock, const struct timespec *abstime), rwlock, abstime)                    \
    RWLOCK_WRAP(rwlock_clock##verb, pthread_rwlock_try##verb, flags, deadline_is_valid(clockid, abstime),        \
                (pthread_rwlock_t * rwlock, clockid_t clockid, const struct timespec *abstime), rwlock, clockid, \
                abstime)

RWLOCK_WRAP_ALL(rdlock, JOURNAL_LOCK_SHARED)
RWLOCK_WRAP_ALL(wrlock, 0)
EXPORT_SINCE_GLIBC(pthread_rwlock_clockrdlock, "2.30");
EXPORT_SINCE_GLIBC(pthread_rwlock_clockwrlock, "2.30");

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
    struct journal *journal = call_enter_wake(THIS_CALL(WRAPPER), rwlock);
    if (!journal)
        return NEXT(pthread_rwlock_unlock)(rwlock);
    uint32_t flags = rwlock->__data.__cur_writer ? 0 : JOURNAL_LOCK_SHARED;
    uint64_t time = journal_now_returning(journal);
    return unlock_return(journal, rwlock, flags, time, NEXT(pthread_rwlock_unlock)(rwlock));
}
