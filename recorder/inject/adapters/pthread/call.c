#include "recorder/inject/adapters/pthread/call.h"

#include "recorder/inject/adapters/pthread/waiters.h"
#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/support/own_stack.h"

#include <stdlib.h>

bool calls_are_enabled;

static THREAD_LOCAL bool is_silent;

void pthread_adapter_load(void)
{
    calls_are_enabled = !getenv(NO_PTHREADS_VARIABLE);
}

void thread_fall_silent(void)
{
    is_silent = true;
}

/* The libraries that the recorder calls on its own stack may take locks. */
bool call_is_wanted(struct call call)
{
    return !is_silent && atomic_load_explicit(&process_recording, memory_order_relaxed) && !own_stack_is_in_use() &&
           !caller_is_runtime(frame_return_address(call.frame));
}

struct journal *call_enter(struct call call)
{
    return core_functions.enter(call.region, call.frame);
}

void call_return(struct journal *journal)
{
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, 0, .time = journal_now_returning(journal));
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
