#include "recorder/inject/adapters/openmp/event.h"

#include "recorder/inject/support/own_stack.h"

#include <otf2/OTF2_Definitions.h>

const struct region omp_region = {"OpenMP construct", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_ARTIFICIAL};

uint64_t omp_id_take(void)
{
    static _Atomic uint64_t thread_count;
    static THREAD_LOCAL uint64_t latest;
    if (!latest)
        latest = thread_count++ << OMP_ID_THREAD_SHIFT;
    return ++latest;
}

void omp_note(enum journal_omp_kind kind, enum omp_construct construct)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    OMP_APPEND(journal, journal_moment, kind, construct, .site = 0);
}

/* The record fits into the room that the previous one has left: a buffer that moved now would do so in no region. */
void omp_note_member(uint32_t number, uint64_t fork)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    uint64_t time = core_begin_time(journal);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_omp_member, (enum journal_kind)JOURNAL_OMP_MEMBER, 0, .number = number,
                   .time = time, .fork = fork);
    core_note_begun(journal);
}

void omp_note_acquired(enum omp_construct construct, uint64_t lock)
{
    struct journal *journal = core_thread_journal();
    if (journal)
        OMP_APPEND(journal, journal_omp_object, JOURNAL_OMP_ACQUIRED, construct, .id = lock);
}

void omp_note_switch(uint64_t prior, bool is_complete, uint64_t next)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    OMP_APPEND(journal, journal_omp_switch, JOURNAL_OMP_SWITCH, is_complete, .prior = prior, .next = next);
}
