/* Worksharing, barriers and the waits for tasks. */
#include "recorder/inject/adapters/openmp/gomp/wrappers.h"
#include "recorder/inject/core/process.h"

any_function gomp_work_begin(struct redirect *redirect, void *const *frame)
{
    omp_begin(((const struct gomp_entry *)redirect->context)->construct, frame);
    return redirect->real;
}

any_function gomp_work_end(struct redirect *redirect, void *const *frame)
{
    (void)frame;
    omp_note(JOURNAL_OMP_END, ((const struct gomp_entry *)redirect->context)->construct);
    return redirect->real;
}

any_function gomp_doacross_wait(struct redirect *redirect, void *const *frame)
{
    (void)frame;
    PROCESS_SAY_UNSEEN_ONCE("waiting at `ordered depend(sink)` was not recorded, and counts as computation");
    return redirect_set_target(redirect, redirect->real);
}

word gomp_wait(word argument, stub_argument stub)
{
    enum omp_construct construct = gomp_entry_of(stub)->construct;
    bool is_recorded = omp_begin(construct, CALLBACK_FRAME);
    word result = GOMP_CALL(stub, argument);
    if (is_recorded)
        omp_note(JOURNAL_OMP_END, construct);
    return result;
}

/* GCC's code does not tell where the executing thread ends the construct. */
word gomp_single_start(stub_argument stub)
{
    bool is_recorded = omp_begin(OMP_SINGLE, CALLBACK_FRAME);
    word executes = GOMP_CALL(stub, 0);
    if (is_recorded && !(uint8_t)executes)
        omp_note(JOURNAL_OMP_END, OMP_SINGLE);
    return executes;
}

/* All threads but the executing one wait here for its data. Which one that is shows only afterwards. */
word gomp_single_copy_start(stub_argument stub)
{
    struct journal *journal = omp_begin(OMP_SINGLE, CALLBACK_FRAME);
    if (!journal)
        return GOMP_CALL(stub, 0);
    uint64_t before = journal->length;
    OMP_APPEND(journal, journal_moment, JOURNAL_OMP_BEGIN, OMP_IMPLICIT_BARRIER, .site = 0);
    uint64_t after = journal->length;
    word copied = GOMP_CALL(stub, 0);
    if (!copied && journal->length == after)
        journal_retract(journal, after - before);
    else
        omp_note(JOURNAL_OMP_END, OMP_IMPLICIT_BARRIER);
    return copied;
}
