/*
 * The run that some changes would give. The analysis uses up a trace's records, and a module's waits are known only
 * after that. So the times are worked out on one reading of the archive, and put into a second.
 */
#pragma once

#include "analyzer/predict/simulation.h"

struct predicted_run {
    time_array *times; /* By location, as is the next. */
    struct predicted_samples {
        ARRAY(struct portion) shares; /* As in its tree, but in proportion to the predicted times. */
    } * samples;
    bool *is_removed; /* By call path. */
    struct prediction prediction;
    bool has_cores;
    struct span own;
};

/* Fails on all workers or on none. Free the run even if it does. */
bool predicted_run_make(struct predicted_run *run, const char *const *changes, const struct trace *trace,
                        const struct dependence_graph *graph, struct exchange *exchange, GError **error);

/* For a trace whose messages and collective operations are matched, and nothing else yet. */
void predicted_run_apply(const struct predicted_run *run, struct trace *trace, struct exchange *exchange);
void predicted_run_free(struct predicted_run *run);
