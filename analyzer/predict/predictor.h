/* Tries changes by replay. The leader asks, while all other workers serve. */
#pragma once

#include "analyzer/predict/change.h"
#include "analyzer/predict/simulation.h"

/* Changes that apply together. */
struct trial {
    GStrv changes;
    bool is_done;
    struct prediction prediction; /* No gain, if a change could not be applied. */
};

struct predictor {
    struct prediction_input input; /* Its trace is clamped, so that a gain is that of the time that counts. */
    const struct trace *whole;
    ARRAY(struct trial) trials;
};

struct predictor predictor_new(const struct trace *trace, const struct dependence_graph *graph,
                               struct exchange *exchange);
void predictor_free(struct predictor *predictor);

/* Returns the index of the trial, which is an earlier one if that had the same changes in any order. Copies them. */
uint32_t predictor_ask(struct predictor *predictor, const char *const *changes);

/* First replays all trials that are not done, so ask for many before using any. */
struct prediction predictor_answer(struct predictor *predictor, uint32_t trial);

/* The leader's end of the questions, and what the others do until then. */
void predictor_finish(struct predictor *predictor);
void predictor_serve(struct predictor *predictor);
