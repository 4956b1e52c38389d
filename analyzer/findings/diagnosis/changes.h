/* The lists of changes that stand for a remedy in a replay. NULL is an empty one. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* Takes over the change. */
void changes_add(GStrv *changes, char *change);
void changes_append(GStrv *changes, const GStrv more);

/*
 * A few changes such as "balance=solve", from the prefix "balance=", whose names together take in the computation at
 * the call paths and little else.
 */
GStrv changes_for_work(const char *prefix, const uint32_t *callpaths, size_t count, const struct working_phase *phase,
                       const struct findings_input *input);

/* Likewise for one call path of MPI's. */
GStrv changes_for_call(const char *prefix, uint32_t callpath, const struct findings_input *input);

static inline uint32_t trial_ask(const struct findings_input *input, const GStrv changes)
{
    return predictor_ask(input->predictor, (const char *const *)changes);
}

#define trial_ask_for(input, ...) predictor_ask((input)->predictor, (const char *const[]){__VA_ARGS__, NULL})

static inline patan_time trial_gain(const struct findings_input *input, uint32_t trial)
{
    return predictor_answer(input->predictor, trial).gain;
}
