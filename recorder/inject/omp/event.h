/* What the OMPT callbacks share. */
#pragma once

#include "recorder/inject/core/core.h"
#include "recorder/journal_omp.h"

#include <omp-tools.h>

/* The sites of all constructs are of this region. The records tell what kind of construct it is. */
extern const struct region omp_region;
extern ompt_get_task_info_t omp_task_info;

/* Only for the callback itself, whose frame is where the call path is taken from. */
#define CALLBACK_FRAME ((void *const *)__builtin_frame_address(0))

#define OMP_APPEND(journal, type, kind, detail, ...)                                                                 \
    do {                                                                                                             \
        journal_count(journal);                                                                                      \
        JOURNAL_APPEND(journal, type, (enum journal_kind)(kind), detail, .time = journal_now(journal), __VA_ARGS__); \
    } while (0)

/* An id for a parallel region or a task. */
uint64_t omp_id_take(void);

/* Always inlined: as the target of a tail call, it would take the place of the callback's frame. */
static inline __attribute__((always_inline)) void omp_begin(enum omp_construct construct, void *const *frame)
{
    uint32_t site;
    struct journal *journal = core_locate(&omp_region, frame, &site);
    if (journal)
        OMP_APPEND(journal, journal_moment, JOURNAL_OMP_BEGIN, construct, .site = site);
}

/* Journals a moment that has no site. */
void omp_note(enum journal_omp_kind kind, enum omp_construct construct);

void constructs_register(ompt_set_callback_t set_callback);
void tasks_register(ompt_set_callback_t set_callback);
void locks_register(ompt_set_callback_t set_callback);
