/* Lock routines, and the constructs that take a lock. */
#include "recorder/inject/adapters/openmp/ompt/callbacks.h"

static enum omp_construct mutex_classify(ompt_mutex_t kind)
{
    switch (kind) {
    case ompt_mutex_critical:
        return OMP_CRITICAL;
    case ompt_mutex_ordered:
        return OMP_ORDERED;
    case ompt_mutex_atomic:
        return OMP_ATOMIC;
    case ompt_mutex_nest_lock:
        return OMP_SET_NEST_LOCK;
    case ompt_mutex_test_lock:
        return OMP_TEST_LOCK;
    case ompt_mutex_test_nest_lock:
        return OMP_TEST_NEST_LOCK;
    default:
        return OMP_SET_LOCK;
    }
}

static void on_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t lock, const void *code)
{
    (void)hint, (void)implementation, (void)lock, (void)code;
    omp_begin(mutex_classify(kind), CALLBACK_FRAME);
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    (void)code;
    omp_note_acquired(mutex_classify(kind), lock);
}

static void on_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    (void)code;
    omp_note_released(mutex_classify(kind), lock, CALLBACK_FRAME);
}

/* The owner has set a nestable lock once more. */
static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t lock, const void *code)
{
    (void)lock, (void)code;
    if (endpoint == ompt_scope_begin)
        omp_note(JOURNAL_OMP_END, OMP_SET_NEST_LOCK);
}

void locks_register(ompt_set_callback_t set_callback)
{
    set_callback(ompt_callback_mutex_acquire, (ompt_callback_t)on_acquire);
    set_callback(ompt_callback_mutex_acquired, (ompt_callback_t)on_acquired);
    set_callback(ompt_callback_mutex_released, (ompt_callback_t)on_released);
    set_callback(ompt_callback_nest_lock, (ompt_callback_t)on_nest_lock);
}
