#include "recorder/inject/pthread/call.h"

#include "recorder/inject/core/process.h"
#include "recorder/inject/core/runtimes.h"
#include "recorder/inject/pthread/waiters.h"

#include <errno.h>
#include <stdlib.h>

bool calls_are_enabled;

/* Also while the adapter itself is at work, which may lead to further locks. */
static _Thread_local bool is_silent __attribute__((tls_model("initial-exec")));

static __attribute__((constructor)) void calls_enable(void)
{
    calls_are_enabled = getenv(JOURNAL_FOLDER_VARIABLE) && !getenv(NO_PTHREADS_VARIABLE);
}

void thread_fall_silent(void)
{
    is_silent = true;
}

bool call_is_wanted(struct call call)
{
    if (is_silent || !atomic_load_explicit(&process_recording, memory_order_relaxed))
        return false;
    int saved_errno = errno;
    is_silent = true;
    bool is_wanted = !runtime_is_caller((uintptr_t)call.frame[1]);
    is_silent = false;
    errno = saved_errno;
    return is_wanted;
}

/* The core reads and writes files, and a thread must not be cancelled there. */
struct journal *call_enter(struct call call)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    is_silent = true;
    const struct core *core = core_start();
    struct journal *journal = core ? core->enter(call.region, call.frame) : NULL;
    is_silent = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return journal;
}

void call_return(struct journal *journal)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, 0, .time = journal_now_returning(journal));
    pthread_setcancelstate(cancel_state, NULL);
}

struct journal *call_enter_wait(struct call call, const void *object)
{
    if (!thread_is_recorded() || !call_is_wanted(call))
        return NULL;
    waiters_add(object);
    struct journal *journal = call_enter(call);
    if (!journal)
        waiters_remove(object);
    return journal;
}

struct journal *call_enter_wake(struct call call, const void *object)
{
    return waiters_exist(object) && thread_is_recorded() && call_is_wanted(call) ? call_enter(call) : NULL;
}
