/* Futexes and semaphores, on which std::future and the idle workers of most pools wait. They work like conditions. */
#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/adapters/pthread/waiters.h"
#include "recorder/inject/arch/system_call.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>

static const struct region futex_wait = {"futex_wait", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER},
                           futex_wake = {"futex_wake", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER};

struct wait {
    const void *object;
    struct journal *journal;
    bool was_woken;
};

/* Also when the thread is cancelled. */
static void wait_end(void *data)
{
    const struct wait *wait = data;
    if (!wait->journal)
        return;
    waiters_remove(wait->object);
    if (wait->was_woken)
        call_note(wait->journal, JOURNAL_PTHREAD_OBJECT, (uintptr_t)wait->object);
    call_return(wait->journal);
}

/* An allocator may call this as it starts, and looking up the real function may allocate. */
static long system_call_pass(long number, const long *a)
{
    if (next_functions.syscall)
        return next_functions.syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    long result = system_call_make(number, a);
    if (result >= 0 || result < -SYSTEM_CALL_ERROR_MAX)
        return result;
    errno = (int)-result;
    return -1;
}

EXPORTED long syscall(long sysno, ...)
{
    long arguments[SYSTEM_CALL_ARGUMENTS];
    va_list list;
    va_start(list, sysno);
    for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);

    int operation = sysno == SYS_futex ? (int)arguments[1] & FUTEX_CMD_MASK : -1;
    const void *futex = (const void *)arguments[0];
    struct wait wait = {.object = futex};
    struct journal *waking = NULL;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    if (waits)
        wait.journal = call_enter_wait((struct call){&futex_wait, __builtin_frame_address(0)}, futex);
    else if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET)
        waking = call_enter_wake((struct call){&futex_wake, __builtin_frame_address(0)}, futex);
    long result =
        waits ? CALL_BLOCKING(wait.journal, system_call_pass(sysno, arguments)) : system_call_pass(sysno, arguments);
    wait.was_woken = result == 0;
    wait_end(&wait);
    call_return_object(waking, futex);
    return result;
}

/* Taking a semaphore that is there to be taken leaves no event. */
static struct wait semaphore_enter_wait(struct call call, sem_t *semaphore)
{
    int value = 0;
    sem_getvalue(semaphore, &value);
    return (struct wait){semaphore, value > 0 ? NULL : call_enter_wait(call, semaphore), false};
}

static int semaphore_wait(struct wait *wait, sem_t *semaphore, const struct timespec *deadline)
{
    int result;
    pthread_cleanup_push(wait_end, wait);
    result = deadline ? NEXT(sem_timedwait)(semaphore, deadline) : NEXT(sem_wait)(semaphore);
    wait->was_woken = result == 0;
    pthread_cleanup_pop(true);
    return result;
}

EXPORTED int sem_wait(sem_t *sem)
{
    struct wait wait = semaphore_enter_wait(THIS_CALL(WRAPPER), sem);
    return wait.journal ? semaphore_wait(&wait, sem, NULL) : GPU_WAIT(NEXT(sem_wait)(sem));
}

EXPORTED int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
    struct wait wait = semaphore_enter_wait(THIS_CALL(WRAPPER), sem);
    return wait.journal ? semaphore_wait(&wait, sem, abstime) : GPU_WAIT(NEXT(sem_timedwait)(sem, abstime));
}

EXPORTED int sem_post(sem_t *sem)
{
    struct journal *journal = call_enter_wake(THIS_CALL(WRAPPER), sem);
    int result = NEXT(sem_post)(sem);
    call_return_object(journal, sem);
    return result;
}
