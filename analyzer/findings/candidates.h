/*
 * The call paths that are tried as causes. Samples cut a function into loops and callees that may each be too small to
 * matter, so a suspect is a call path together with the sampled ones below it that no other finding has taken.
 */
#pragma once

#include "analyzer/findings/evidence.h"

struct suspect {
    const struct evidence *evidence;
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

/* Returns whether it made a finding of the suspect. */
typedef bool suspect_trial(struct suspect *suspect, void *context);

/* Offers the most specific suspects first, among those that are on the critical path for at least `least`. */
void suspects_try(const struct evidence *evidence, const struct working_phase *phase, patan_time least,
                  suspect_trial *trial, void *context);

/* Fills all that follows `waiting`. */
void suspect_measure(struct suspect *suspect);

bool suspect_holds(const struct suspect *suspect, uint32_t callpath);
int64_t suspect_sum(const struct suspect *suspect, uint32_t metric);

/* By location. The caller frees it. */
cell_array suspect_row(const struct suspect *suspect, uint32_t metric);
