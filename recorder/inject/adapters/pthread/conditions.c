/* Conditions and barriers. Every wait is recorded, and a signal only while a recorded call waits for it. */
#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/adapters/pthread/locks.h"
#include "recorder/inject/adapters/pthread/waiters.h"

struct condition_wait {
    enum { WAIT_PLAIN, WAIT_TIMED, WAIT_CLOCK } form;
    pthread_cond_t *condition;
    pthread_mutex_t *mutex;
    clockid_t clock;
    const struct timespec *deadline;
    struct journal *journal;
    bool was_signalled;
};

static int wait_perform(const struct condition_wait *wait)
{
    if (wait->form == WAIT_PLAIN)
        return NEXT(pthread_cond_wait)(wait->condition, wait->mutex);
    if (wait->form == WAIT_TIMED)
        return NEXT(pthread_cond_timedwait)(wait->condition, wait->mutex, wait->deadline);
    return NEXT(pthread_cond_clockwait)(wait->condition, wait->mutex, wait->clock, wait->deadline);
}

/* Also when the thread is cancelled. */
static void wait_end(void *data)
{
    const struct condition_wait *wait = data;
    waiters_remove(wait->condition);
    if (wait->was_signalled)
        call_note(wait->journal, JOURNAL_PTHREAD_OBJECT, (uintptr_t)wait->condition);
    call_return(wait->journal);
}

static int wait_record(struct condition_wait *wait)
{
    struct journal *journal = wait->journal;
    /* Always, since a thread may begin to wait for the mutex between here and its release. */
    if (!mutex_is_held_repeatedly(wait->mutex))
        call_note_lock(journal, JOURNAL_LOCK_RELEASE, wait->mutex, 0, journal_now_returning(journal));
    int error;
    pthread_cleanup_push(wait_end, wait);
    error = wait_perform(wait);
    wait->was_signalled = error == 0;
    pthread_cleanup_pop(true);
    return error;
}

EXPORTED int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
    struct condition_wait wait = {WAIT_PLAIN, cond, mutex, .journal = call_enter_wait(THIS_CALL(WRAPPER), cond)};
    return wait.journal ? wait_record(&wait) : GPU_WAIT(wait_perform(&wait));
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *abstime)
{
    struct condition_wait wait = {WAIT_TIMED, cond, mutex, .deadline = abstime,
                                  .journal = call_enter_wait(THIS_CALL(WRAPPER), cond)};
    return wait.journal ? wait_record(&wait) : GPU_WAIT(wait_perform(&wait));
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                                    const struct timespec *abstime)
{
    struct condition_wait wait = {WAIT_CLOCK, cond,    mutex,
                                  clock_id,   abstime, .journal = call_enter_wait(THIS_CALL(WRAPPER), cond)};
    return wait.journal ? wait_record(&wait) : GPU_WAIT(wait_perform(&wait));
}
EXPORT_SINCE_GLIBC(pthread_cond_clockwait, "2.30");

static int object_return(struct journal *journal, const void *object, int result)
{
    call_return_object(journal, object);
    return result;
}

EXPORTED int pthread_cond_signal(pthread_cond_t *cond)
{
    struct journal *journal = call_enter_wake(THIS_CALL(WRAPPER), cond);
    return object_return(journal, cond, NEXT(pthread_cond_signal)(cond));
}

EXPORTED int pthread_cond_broadcast(pthread_cond_t *cond)
{
    struct journal *journal = call_enter_wake(THIS_CALL(WRAPPER), cond);
    return object_return(journal, cond, NEXT(pthread_cond_broadcast)(cond));
}

EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    struct call call = THIS_CALL(BARRIER);
    struct journal *journal = thread_is_recorded() && call_is_wanted(call) ? call_enter(call) : NULL;
    return object_return(journal, barrier, NEXT(pthread_barrier_wait)(barrier));
}
