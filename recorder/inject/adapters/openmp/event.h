/* What the adapters for OMPT and for libgomp share. */
#pragma once

#include "recorder/format/openmp.h"
#include "recorder/inject/core/core.h"

/* The sites of all constructs are of this region. The records tell what kind of construct it is. */
extern const struct region omp_region;

/* Only for the callback or the wrapper itself, whose frame is where the call path is taken from. */
#define CALLBACK_FRAME ((void *const *)__builtin_frame_address(0))

#define OMP_APPEND(journal, type, kind, detail, ...)                                                                 \
    do {                                                                                                             \
        journal_count(journal);                                                                                      \
        JOURNAL_APPEND(journal, type, (enum journal_kind)(kind), detail, .time = journal_now(journal), __VA_ARGS__); \
    } while (0)

bool omp_has_budget(void);
uint64_t omp_task_id_take(uint32_t site, bool is_untied);

/*
 * Returns NULL if the construct is not recorded. Always inlined: as the target of a tail call, it would take the place
 * of the callback's frame.
 */
static inline __attribute__((always_inline)) struct journal *omp_begin(enum omp_construct construct, void *const *frame)
{
    uint32_t site;
    struct journal *journal = core_locate(&omp_region, frame, &site);
    if (journal)
        OMP_APPEND(journal, journal_moment, JOURNAL_OMP_BEGIN, construct, .site = site);
    return journal;
}

/* Journals a moment that has no site. */
void omp_note(enum journal_omp_kind kind, enum omp_construct construct);
/* Returns the region's id. */
uint64_t omp_note_fork(struct journal *journal, uint32_t site);
/* The calling thread begins its part of a parallel region. */
void omp_note_member(uint32_t number, uint32_t size, uint64_t fork);
void omp_note_join(void);
/* The time is read while the lock is held, and so gives the order of its acquisitions. */
void omp_note_acquired(enum omp_construct construct, uint64_t lock);
void omp_note_switch(uint64_t prior, bool is_complete, uint64_t next);

/* Always inlined, as above. Only a lock routine's release has a site. */
static inline __attribute__((always_inline)) void omp_note_released(enum omp_construct construct, uint64_t lock,
                                                                    void *const *frame)
{
    uint32_t site = 0;
    struct journal *journal =
        omp_construct_is_routine(construct) ? core_locate(&omp_region, frame, &site) : core_thread_journal();
    if (journal)
        OMP_APPEND(journal, journal_omp_object, JOURNAL_OMP_RELEASED, construct, .site = site, .id = lock);
}

/* Follows the record of a task. */
static inline void omp_note_dependence(struct journal *journal, uint8_t type, uint64_t address)
{
    JOURNAL_APPEND(journal, journal_omp_dependence, (enum journal_kind)JOURNAL_OMP_DEPENDENCE, type,
                   .address = address);
}
