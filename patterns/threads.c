/* Waiting for another thread of the same process. */
#include <patan/pattern.h>

#define LOCK_DIAGRAM                               \
    "thread 0  [ Lock ]== holds it ==[ Unlock ]\n" \
    "thread 1  ---[###################  Lock  ]\n"
#define BARRIER_DIAGRAM                        \
    "thread 0  ----[############  Barrier ]\n" \
    "thread 1  -----------------[ Barrier ]\n"
#define TASK_DIAGRAM                                 \
    "thread 0  -[ create ][##############  wait ]\n" \
    "thread 1             [======= task ==]\n"

/*
 * Each kind of synchronisation has one metric, so the kind is the metric's index. A lock gets a finding
 * even where the cause is known, since that finding names the lock.
 */
static const patan_metric metrics[] = {
    [PATAN_OMP_BARRIER] =
        {
            .id = "omp_ebarrier_wait",
            .delay = "ompbarrier",
            .parent = "omp_ebarrier",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at explicit barrier",
            .meaning =
                "Time spent in a barrier directive, and not in tasks, before the team's last thread has arrived.",
            .advice = "Even out the threads' work before the barrier, or remove the barrier if no data depends on it.",
            .diagram = BARRIER_DIAGRAM,
        },
    [PATAN_OMP_IMPLICIT_BARRIER] =
        {
            .id = "omp_ibarrier_wait",
            .delay = "ompbarrier",
            .parent = "omp_ibarrier",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at implicit barrier",
            .meaning =
                "Time spent at the end of a parallel region or a worksharing construct, and not in tasks, before the "
                "team's last thread has arrived.",
            .advice =
                "Even out the threads' work in the construct; for a loop, try another schedule or smaller chunks. If "
                "more work follows in the same parallel region and does not need the results, add nowait.",
            .diagram = BARRIER_DIAGRAM,
        },
    [PATAN_OMP_CRITICAL] =
        {
            .id = "omp_lock_contention_critical",
            .delay = "omplock",
            .parent = "omp_critical",
            .name = "Critical section contention",
            .meaning = "Time spent before a critical section while another thread is in it.",
            .advice =
                "Move work out of the critical section, give unrelated sections different names, or use a reduction.",
            .diagram = LOCK_DIAGRAM,
        },
    [PATAN_OMP_LOCK] =
        {
            .id = "omp_lock_contention_api",
            .delay = "omplock",
            .parent = "omp_lock_api",
            .name = "OpenMP lock contention",
            .meaning = "Time spent setting a lock while another thread holds it.",
            .advice = "Hold the lock for less time, or split it into several that protect less data each.",
            .diagram = LOCK_DIAGRAM,
        },
    [PATAN_OMP_ORDERED] =
        {
            .id = "omp_ordered_wait",
            .delay = "ompordered",
            .parent = "omp_ordered",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at ordered",
            .meaning = "Time spent before an ordered section until the previous iteration has left it.",
            .advice = "Shorten the ordered section and hand out the iterations one at a time, or buffer the results "
                      "and order them later.",
            .diagram = LOCK_DIAGRAM,
        },
    [PATAN_OMP_TASKWAIT] =
        {
            .id = "omp_taskwait_wait",
            .delay = "omptask",
            .parent = "omp_taskwait",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at taskwait",
            .meaning =
                "Time spent in a taskwait, and not in tasks, until another thread has finished the last child task.",
            .advice = "Split the longest tasks or create them first, or replace the taskwait with task dependences.",
            .diagram = TASK_DIAGRAM,
        },
    [PATAN_OMP_TASKGROUP] =
        {
            .id = "omp_taskgroup_wait",
            .delay = "omptask",
            .parent = "omp_taskwait",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at end of task group",
            .meaning =
                "Time spent at the end of a task group, and not in tasks, until another thread has finished its last "
                "task.",
            .advice = "Split the longest tasks or create them first; for a taskloop, lower the grain size.",
            .diagram = TASK_DIAGRAM,
        },
    [PATAN_PTHREAD_LOCK] =
        {
            .id = "pthread_lock_contention_mutex_lock",
            .delay = "mutex",
            .parent = "pthread_lock_api",
            .name = "Mutex contention",
            .meaning = "Time spent locking a mutex or a read-write lock while another thread holds it.",
            .advice = "Hold the lock for less time, or split it into several that protect less data each.",
            .diagram = LOCK_DIAGRAM,
        },
    [PATAN_PTHREAD_CONDITION] =
        {
            .id = "pthread_condition_wait",
            .delay = "condition",
            .parent = "pthread_conditional",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait for signal",
            .meaning = "Time spent waiting on a condition variable until another thread signals it.",
            .advice =
                "Let the signalling thread get there sooner: give it less to do, or give its work to more threads.",
            .diagram = "thread 0  ----[############  cond_wait ]\n"
                       "thread 1  -----------------[ signal ]\n",
        },
    [PATAN_PTHREAD_BARRIER] =
        {
            .id = "pthread_barrier_wait",
            .delay = "threadbarrier",
            .parent = "pthread_barrier",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at pthread barrier",
            .meaning = "Time spent in pthread_barrier_wait before the last thread has arrived.",
            .advice = "Even out the threads' work before the barrier.",
            .diagram = BARRIER_DIAGRAM,
        },
    [PATAN_PTHREAD_JOIN] =
        {
            .id = "pthread_join_wait",
            .delay = "join",
            .parent = "pthread_management",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at join",
            .meaning = "Time spent in pthread_join until the other thread ends.",
            .advice = "Even out the threads' work, and give the joining thread a share of it.",
            .diagram = "thread 0  ----[############  join ]\n"
                       "thread 1  =================|\n",
        },
};

static void on_sync(patan_context *context, const patan_sync *sync)
{
    if (!sync->awaited || !sync->call->may_block)
        return;
    patan_time until = sync->awaited->enter < sync->end ? sync->awaited->enter : sync->end;
    patan_wait(context, sync->kind, sync->call, sync->call->enter, until, sync->awaited);
}

PATAN_MODULE(metrics, .sync = on_sync);
