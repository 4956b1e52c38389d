/* Lock routines, and the constructs that take a lock. A nestable lock is journalled each time that it is set. */
#include "recorder/inject/adapters/openmp/gomp/wrappers.h"

static word lock_of_construct(const struct gomp_entry *entry)
{
    if (entry->construct == OMP_ORDERED)
        return gomp_thread.team ? gomp_thread.team : (word)&gomp_thread;
    return (word)(entry->construct == OMP_ATOMIC ? &entry->library->atomic : &entry->library->unnamed_critical);
}

static inline __attribute__((always_inline)) void lock_acquire(word lock, stub_argument stub, void *const *frame)
{
    enum omp_construct construct = gomp_entry_of(stub)->construct;
    bool is_recorded = omp_begin(construct, frame);
    GOMP_CALL(stub, lock);
    if (is_recorded)
        omp_note_acquired(construct, lock);
}

void gomp_acquire(word lock, stub_argument stub)
{
    lock_acquire(lock, stub, CALLBACK_FRAME);
}

void gomp_acquire_unnamed(stub_argument stub)
{
    lock_acquire(lock_of_construct(gomp_entry_of(stub)), stub, CALLBACK_FRAME);
}

word gomp_try(word lock, stub_argument stub)
{
    enum omp_construct construct = gomp_entry_of(stub)->construct;
    bool is_recorded = omp_begin(construct, CALLBACK_FRAME);
    word result = GOMP_CALL(stub, lock);
    if (is_recorded && (int)result != 0)
        omp_note_acquired(construct, lock);
    return result;
}

/*
 * Journalled afterwards, as OMPT reports it, so that the lock is held no longer than it must be. The finisher ends a
 * construct no later than the next thread's acquisition. A fold does not see that, and needs the time from before.
 */
static inline __attribute__((always_inline)) void lock_release(word lock, word argument, stub_argument stub,
                                                               void *const *frame)
{
    enum omp_construct construct = gomp_entry_of(stub)->construct;
    struct journal *journal = !omp_construct_is_routine(construct) && omp_has_budget() ? core_thread_journal() : NULL;
    uint64_t time = journal ? journal_now(journal) : 0;
    GOMP_CALL(stub, argument);
    if (!journal) {
        omp_note_released(construct, lock, frame);
        return;
    }
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_omp_object, (enum journal_kind)JOURNAL_OMP_RELEASED, construct, .time = time,
                   .id = lock);
}

void gomp_release(word lock, stub_argument stub)
{
    lock_release(lock, lock, stub, CALLBACK_FRAME);
}

void gomp_release_unnamed(stub_argument stub)
{
    lock_release(lock_of_construct(gomp_entry_of(stub)), 0, stub, CALLBACK_FRAME);
}
