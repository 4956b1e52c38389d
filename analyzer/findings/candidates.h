/*
 * The call paths that are tried as causes. Samples cut a function into loops and callees that may each be too small to
 * matter, so a candidate is a call path together with the sampled ones below it that no other finding has taken.
 */
#pragma once

#include "analyzer/findings/diagnosis.h"

struct candidate {
    const struct findings_input *input;
    const struct working_phase *phase;
    uint32_t callpath;
    ARRAY(uint32_t) callpaths; /* It and those below it, in ascending order. */
    bool is_threaded, computes;
    int64_t waiting; /* That it causes. */
    uint32_t peers;  /* The locations among which it could be balanced. */
    patan_time mean, longest, mean_of_rest;
    uint32_t slowest;
    ARRAY(uint32_t) slow; /* The locations that are nearer to the longest than to the rest. */
};

/* Returns whether it made a finding of the candidate. causes_find offers it the most specific ones first. */
bool cause_examine(struct candidate *candidate, struct diagnosis *diagnosis);

/* Fills all that follows `waiting`. */
void candidate_measure(struct candidate *candidate);

bool candidate_holds(const struct candidate *candidate, uint32_t callpath);
int64_t candidate_sum(const struct candidate *candidate, uint32_t metric);

/* By location. The caller frees it. */
cell_array candidate_row(const struct candidate *candidate, uint32_t metric);
