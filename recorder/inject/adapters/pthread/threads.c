/* The creation, life and joining of the program's own threads. */
#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/loader/glibc.h"
#include "recorder/inject/support/own_stack.h"

#include <unistd.h>

/* Each thread costs a file of half a megabyte, and a location. */
enum { THREADS_MAX = 256 };

struct start {
    void *(*routine)(void *);
    void *argument;
    uint32_t site;
    _Atomic pthread_t ended_as; /* its handle, from its end until it is joined */
};

/* A thread's number is its position here, from 1. */
static struct start starts[THREADS_MAX];
static atomic_uint_least64_t start_count;

static uint64_t start_number(const struct start *start)
{
    return start - starts + 1;
}

static struct start *start_claim(void)
{
    uint64_t index = start_count++;
    if (index == THREADS_MAX)
        process_say_unseen("the process created more than %d threads, which is the limit. Of further threads, only MPI "
                           "and OpenMP were recorded",
                           THREADS_MAX);
    return index < THREADS_MAX ? &starts[index] : NULL;
}

/* A call path of one frame, by which the finisher names the routine. */
static void routine_define(void *data)
{
    static const struct region region = {"pthread_create", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_THREAD_CREATE};
    struct start *start = data;
    struct stack stack;
    stack_set_frame(&stack, (uintptr_t)start->routine);
    start->site = site_define(&region, &stack);
}

static void thread_note(const struct start *start, unsigned kind)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    uint64_t time = core_begin_time(journal);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_pthread, kind, 0, .site = start->site, .time = time, .object = start_number(start));
    core_note_begun(journal);
}

/* Also after pthread_exit and cancellation. A request that is still pending must not strike as the journal closes. */
static void thread_end(void *data)
{
    struct start *start = data;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    thread_fall_silent();
    thread_note(start, JOURNAL_PTHREAD_END);
    /* A detached thread that had this handle before is never joined. */
    for (struct start *other = starts; other < starts + THREADS_MAX; other++)
        atomic_compare_exchange_strong(&other->ended_as, &(pthread_t){pthread_self()}, 0);
    start->ended_as = pthread_self();
}

static void *thread_run(void *data)
{
    struct start *start = data;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    thread_note(start, JOURNAL_PTHREAD_BEGIN);
    void *result;
    pthread_cleanup_push(thread_end, start);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    result = start->routine(start->argument);
    pthread_cleanup_pop(true);
    return result;
}

/* Returns NULL past the limit. */
static struct start *start_prepare(void *(*routine)(void *), void *argument)
{
    struct start *start = start_claim();
    if (start) {
        start->routine = routine;
        start->argument = argument;
        own_stack_run(routine_define, start);
    }
    return start;
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *), void *arg)
{
    struct call call = THIS_CALL(THREAD_CREATE);
    if (!module_has(module_at(frame_return_address(call.frame)), MODULE_COMMUNICATES))
        descriptors_expect_threads();
    bool may_record = thread_is_recorded() || (calls_are_enabled && gettid() == getpid());
    struct journal *journal = may_record && call_is_wanted(call) ? call_enter(call) : NULL;
    if (!journal)
        return NEXT(pthread_create)(newthread, attr, start_routine, arg);

    struct start *start = start_prepare(start_routine, arg);
    uint64_t time = journal_now(journal);
    int error = NEXT(pthread_create)(newthread, attr, start ? thread_run : start_routine, start ? start : arg);
    if (start && error == 0)
        JOURNAL_APPEND(journal, journal_pthread, (unsigned)JOURNAL_PTHREAD_CREATE, 0, .time = time,
                       .object = start_number(start));
    call_return(journal);
    return error;
}

/* ---- Joining ---- */

struct join {
    enum { JOIN_PLAIN, JOIN_TIMED, JOIN_CLOCK } form;
    pthread_t thread;
    void **result;
    clockid_t clock;
    const struct timespec *deadline;
    struct journal *journal;
};

static struct journal *join_enter(struct call call)
{
    return thread_is_recorded() && call_is_wanted(call) ? call_enter(call) : NULL;
}

static int join_perform(const struct join *join)
{
    if (join->form == JOIN_PLAIN)
        return NEXT(pthread_join)(join->thread, join->result);
    if (join->form == JOIN_TIMED)
        return NEXT(pthread_timedjoin_np)(join->thread, join->result, join->deadline);
    return NEXT(pthread_clockjoin_np)(join->thread, join->result, join->clock, join->deadline);
}

static void join_note(const struct join *join)
{
    for (struct start *start = starts; start < starts + THREADS_MAX; start++) {
        if (start->ended_as == join->thread) {
            start->ended_as = 0;
            call_note(join->journal, JOURNAL_PTHREAD_JOIN, start_number(start));
            return;
        }
    }
}

/* Also when the joining thread is cancelled. */
static void join_end(void *journal)
{
    call_return(journal);
}

static int join_record(const struct join *join)
{
    int error;
    pthread_cleanup_push(join_end, join->journal);
    error = join_perform(join);
    if (error == 0)
        join_note(join);
    pthread_cleanup_pop(true);
    return error;
}

EXPORTED int pthread_join(pthread_t th, void **thread_return)
{
    struct join join = {JOIN_PLAIN, th, thread_return, .journal = join_enter(THIS_CALL(THREAD_WAIT))};
    return join.journal ? join_record(&join) : GPU_WAIT(join_perform(&join));
}

EXPORTED int pthread_timedjoin_np(pthread_t th, void **thread_return, const struct timespec *abstime)
{
    struct join join = {JOIN_TIMED, th, thread_return, .deadline = abstime,
                        .journal = join_enter(THIS_CALL(THREAD_WAIT))};
    return join.journal ? join_record(&join) : GPU_WAIT(join_perform(&join));
}

EXPORTED int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid, const struct timespec *abstime)
{
    struct join join = {JOIN_CLOCK, th, thread_return, clockid, abstime, join_enter(THIS_CALL(THREAD_WAIT))};
    return join.journal ? join_record(&join) : GPU_WAIT(join_perform(&join));
}
EXPORT_SINCE_GLIBC(pthread_clockjoin_np, "2.31");
