/* Parallel regions, worksharing, barriers and the other waits. */
#include "recorder/inject/adapters/openmp/ompt/callbacks.h"

/* OpenMP 5.1 deprecates the name of this kind, and libomp still reports it. */
enum { SYNC_BARRIER_IMPLICIT = 2 };

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *task_frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *code)
{
    (void)task, (void)task_frame, (void)requested, (void)code;
    uint32_t site;
    struct journal *journal = flags & ompt_parallel_league ? NULL : core_locate(&omp_region, CALLBACK_FRAME, &site);
    parallel->value = journal ? omp_note_fork(journal, site) : 0;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code)
{
    (void)parallel, (void)task, (void)code;
    if (!(flags & ompt_parallel_league))
        omp_note_join();
}

/* libomp reports a worker's end only when it is woken for its next region, so the join stands for it. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, unsigned size,
                             unsigned number, int flags)
{
    if (endpoint != ompt_scope_begin || flags & ompt_task_initial)
        return;
    task->value = 0;
    omp_note_member(size > 1 ? number : 0, size, parallel ? parallel->value : 0);
}

static inline __attribute__((always_inline)) void construct_report(enum omp_construct construct,
                                                                   ompt_scope_endpoint_t endpoint, void *const *frame)
{
    if (endpoint & ompt_scope_begin)
        omp_begin(construct, frame);
    if (endpoint & ompt_scope_end)
        omp_note(JOURNAL_OMP_END, construct);
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                    uint64_t count, const void *code)
{
    (void)parallel, (void)task, (void)count, (void)code;
    /* Since OpenMP 5.2, a loop may be reported by its schedule. */
    enum { WORK_LOOP_STATIC = 10, WORK_LOOP_OTHER = 13 };
    if (type == ompt_work_loop || ((int)type >= WORK_LOOP_STATIC && (int)type <= WORK_LOOP_OTHER))
        construct_report(OMP_LOOP, endpoint, CALLBACK_FRAME);
    else if (type == ompt_work_sections)
        construct_report(OMP_SECTIONS, endpoint, CALLBACK_FRAME);
    else if (type == ompt_work_single_executor || type == ompt_work_single_other)
        construct_report(OMP_SINGLE, endpoint, CALLBACK_FRAME);
    else if (type == ompt_work_workshare)
        construct_report(OMP_WORKSHARE, endpoint, CALLBACK_FRAME);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, const void *code)
{
    (void)parallel, (void)task, (void)code;
    construct_report(OMP_MASTER, endpoint, CALLBACK_FRAME);
}

/* In its region's closing barrier, an implicit task has returned to the runtime. */
static bool task_has_returned(void)
{
    int flags = 0;
    ompt_frame_t *frame = NULL;
    return omp_task_info(0, &flags, NULL, &frame, NULL, NULL) == 2 && flags & ompt_task_implicit && frame &&
           !frame->exit_frame.ptr;
}

static enum omp_construct wait_classify(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                        const ompt_data_t *parallel)
{
    switch ((int)kind) {
    case ompt_sync_region_barrier_explicit:
        return OMP_BARRIER;
    case SYNC_BARRIER_IMPLICIT:
        return (endpoint == ompt_scope_end ? !parallel : task_has_returned()) ? OMP_CLOSING_BARRIER
                                                                              : OMP_IMPLICIT_BARRIER;
    case ompt_sync_region_barrier_implicit_workshare:
        return OMP_IMPLICIT_BARRIER;
    case ompt_sync_region_barrier_implicit_parallel:
    case ompt_sync_region_barrier_teams:
        return OMP_CLOSING_BARRIER;
    case ompt_sync_region_taskwait:
        return OMP_TASKWAIT;
    case ompt_sync_region_taskgroup:
        return OMP_TASKGROUP;
    default:
        return OMP_SOME_BARRIER;
    }
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                    const void *code)
{
    (void)task, (void)code;
    enum omp_construct construct = wait_classify(kind, endpoint, parallel);
    if (construct != OMP_CLOSING_BARRIER)
        construct_report(construct, endpoint, CALLBACK_FRAME);
    else if (endpoint == ompt_scope_begin)
        omp_note(JOURNAL_OMP_BEGIN, construct);
}

static void on_flush(ompt_data_t *thread, const void *code)
{
    (void)thread, (void)code;
    construct_report(OMP_FLUSH, ompt_scope_begin, CALLBACK_FRAME);
}

void constructs_register(ompt_set_callback_t set_callback)
{
    set_callback(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set_callback(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set_callback(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set_callback(ompt_callback_work, (ompt_callback_t)on_work);
    set_callback(ompt_callback_masked, (ompt_callback_t)on_masked);
    set_callback(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set_callback(ompt_callback_flush, (ompt_callback_t)on_flush);
}
