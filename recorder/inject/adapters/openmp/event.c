#include "recorder/inject/adapters/openmp/event.h"

#include "recorder/inject/support/own_stack.h"

#include <otf2/OTF2_Definitions.h>

const struct region omp_region = {"OpenMP construct", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_ARTIFICIAL};

/* Threads take their serial numbers in blocks, so that they seldom write to a shared line. */
uint64_t omp_task_id_take(uint32_t site, bool is_untied)
{
    enum { BLOCK = 4096 };
    static _Atomic uint64_t block_count;
    static THREAD_LOCAL uint64_t latest;
    if (latest % BLOCK == 0)
        latest = block_count++ * BLOCK % (UINT64_C(1) << OMP_TASK_UNTIED_SHIFT);
    uint64_t known_site = site >> (64 - OMP_TASK_SITE_SHIFT) ? 0 : site;
    return known_site << OMP_TASK_SITE_SHIFT | (uint64_t)is_untied << OMP_TASK_UNTIED_SHIFT | ++latest;
}

void omp_note(enum journal_omp_kind kind, enum omp_construct construct)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    OMP_APPEND(journal, journal_moment, kind, construct, .site = 0);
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
