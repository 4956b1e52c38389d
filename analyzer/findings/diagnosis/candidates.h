/*
 * The call paths that are tried as causes. Samples cut a function into loops and callees that may each be too small to
 * matter, so a candidate is a call path together with the sampled ones below it that no other finding has taken.
 */
#pragma once

#include "analyzer/findings/diagnosis/diagnosis.h"

struct candidate {
    const struct findings_input *input;
    const struct working_phase *phase;
    uint32_t callpath;
    ARRAY(uint32_t) callpaths; /* It and those below it, in ascending order. */
    bool is_threaded, is_kernel;
    int64_t waiting, idling; /* That it causes, and that goes on beside it. */
    int64_t pool_idling;     /* The part of that in which POSIX threads waited. */
    /* Guesses at what it would gain if it were balanced, and if it ran on all threads. They only choose what to replay.
     */
    patan_time balance_guess, serial_guess;
    uint32_t peers; /* The locations among which it could be balanced. */
    patan_time mean, longest, mean_of_rest;
    uint32_t slowest;
    ARRAY(uint32_t) slow; /* The locations that are nearer to the longest than to the rest. */
};

typedef ARRAY(struct candidate) candidate_array;

/* All time inside the runtime of a GPU that was not recorded. It is named by the given call. */
struct candidate candidate_of_gpu(uint32_t call, const struct working_phase *phase, const struct findings_input *input);

/* The most promising first. */
candidate_array candidates_find(const struct working_phase *phase, const struct findings_input *input);
void candidate_free(struct candidate *candidate);

/* Takes in the other's call paths, and frees it. */
void candidate_absorb(struct candidate *candidate, struct candidate *other);

bool candidate_holds(const struct candidate *candidate, uint32_t callpath);
int64_t candidate_sum(const struct candidate *candidate, uint32_t metric);

/* By location. The caller frees it. */
cell_array candidate_row(const struct candidate *candidate, uint32_t metric);
