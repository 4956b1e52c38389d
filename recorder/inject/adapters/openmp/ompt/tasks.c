/* Explicit tasks. The data of each holds its id. */
#include "recorder/inject/adapters/openmp/ompt/callbacks.h"

static void on_create(ompt_data_t *parent, const ompt_frame_t *parent_frame, ompt_data_t *task, int flags,
                      int has_dependences, const void *code)
{
    (void)parent, (void)parent_frame, (void)has_dependences, (void)code;
    task->value = 0;
    /* A wait for dependences is reported as a task that does nothing. */
    if (flags & ompt_task_taskwait) {
        omp_begin(OMP_TASKWAIT, CALLBACK_FRAME);
        return;
    }
    uint32_t site;
    struct journal *journal = flags & ompt_task_explicit ? core_locate(&omp_region, CALLBACK_FRAME, &site) : NULL;
    if (!journal)
        return;
    task->value = omp_task_id_take(site, flags & ompt_task_untied);
    JOURNAL_APPEND(journal, journal_omp_object, (enum journal_kind)JOURNAL_OMP_TASK,
                   flags & ompt_task_untied ? OMP_UNTIED_TASK : OMP_TASK, .site = site, .time = journal_now(journal),
                   .id = task->value);
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count)
{
    struct journal *journal = task->value ? core_thread_journal() : NULL;
    for (int i = 0; journal && i < count; i++)
        omp_note_dependence(journal, dependences[i].dependence_type, dependences[i].variable.value);
}

static void on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (status == ompt_taskwait_complete) {
        omp_note(JOURNAL_OMP_END, OMP_TASKWAIT);
        return;
    }
    /* The fulfilment of a detached task's event switches nothing. */
    bool is_complete = status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach;
    if (next)
        omp_note_switch(prior->value, is_complete, next->value);
}

void tasks_register(ompt_set_callback_t set_callback)
{
    set_callback(ompt_callback_task_create, (ompt_callback_t)on_create);
    set_callback(ompt_callback_dependences, (ompt_callback_t)on_dependences);
    set_callback(ompt_callback_task_schedule, (ompt_callback_t)on_schedule);
}
