/* The metrics that follow from a call path's finished profile, such as imbalance. */
#pragma once

#include "analyzer/cube/cube.h"

/* One call path's. Both tallies are by location. */
struct derivation {
    const struct cube *cube;
    const struct trace *trace;
    patan_profile profile;
    struct sum_table values;
    struct sum_table added; /* What deriving has added, at the metric itself and not at its ancestors. */
};

/* Sets the error to a module's first misuse of the interface. */
void derivation_run(struct derivation *derivation, GError **error);

/*
 * Gives the added amounts their place in time. Slices of such metrics do not add up by themselves: ranks that take
 * turns are unbalanced in every slice and balanced in all. So each total is divided in the ratio of what the same
 * derivation finds in each slice.
 */
void derivation_slice(const struct derivation *derivation, const cell_array *cells, struct slices *slices);
