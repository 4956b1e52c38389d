/* How the scenarios change the length of a location's stays between its junctions. */
#pragma once

#include "analyzer/predict/scenarios.h"

/* The part of a node's time that a balance shares, in the lanes that have that balance. */
struct shared_part {
    uint32_t balance;
    double weights[MOST_LANES];
};

/* Of a node that some lane changes. */
struct node_change {
    double growth[MOST_LANES]; /* Its factor less 1. */
    uint32_t shared_count;
    struct shared_part shared[];
};

struct lane_insertion {
    struct insertion insertion;
    const double *weights; /* By lane. */
};

/* A location on its way through its timeline. */
struct stays {
    const struct entry *entries;
    const struct node_change **changes; /* By node, and NULL for most. */
    const struct piece **pieces;        /* By balance: the present one. */
    uint32_t position, first_working, last_working, next_insertion_position;
    double shifts[MOST_LANES]; /* What each lane adds to the time at the position. */
    const struct lane_insertion *next_insertion;
    ARRAY(struct lane_insertion) insertions;
    struct stall_cursor stalls;
    const double *has_cores;
};

/* Nodes of one call path share their change, which is kept here. */
struct node_changes {
    const struct scenarios *scenarios;
    struct node_change **by_callpath;
    double (*insertion_weights)[MOST_LANES]; /* By balance. */
    GPtrArray *all;
};

struct node_changes node_changes_new(const struct scenarios *scenarios);
void node_changes_free(struct node_changes *changes);

void stays_init(struct stays *stays, struct node_changes *changes, uint32_t location);
void stays_free(struct stays *stays);

/* After stays_add: takes away the stall, with what that has just gained. */
void stay_remove_stall(struct stays *stays, uint32_t position);

/* Four lanes. Compilers keep an array of these in registers, but not one of doubles. */
typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));

#define each_quad(index, lanes) _Pragma("GCC unroll 4") for (unsigned(index) = 0; (index) < (lanes) / 4; (index)++)

/* Adds what the stays from the first position up to the other gain. */
static inline __attribute__((always_inline)) void stays_add(struct stays *stays, uint32_t position, uint32_t end,
                                                            unsigned lanes)
{
    quad shifts[MOST_LANES / 4] = {0};
    each_quad (i, lanes)
        shifts[i] = ((quad *)stays->shifts)[i];
    for (; position < end; position++) {
        const struct entry *entry = &stays->entries[position];
        const struct node_change *change = stays->changes[entry->node];
        if (!change)
            continue;
        double time = (double)(entry[1].time - entry->time);
        each_quad (i, lanes)
            shifts[i] += time * ((const quad *)change->growth)[i];
        for (const struct shared_part *part = change->shared; part < change->shared + change->shared_count; part++) {
            const struct piece **piece = &stays->pieces[part->balance];
            while ((*piece)->end <= position)
                ++*piece;
            double growth = time * (*piece)->growth;
            each_quad (i, lanes)
                shifts[i] += growth * ((const quad *)part->weights)[i];
        }
    }
    each_quad (i, lanes)
        ((quad *)stays->shifts)[i] = shifts[i];
}

/* Moves on to a later position, and adds what the stays on the way gain. */
static inline __attribute__((always_inline)) void stays_pass(struct stays *stays, uint32_t end, unsigned lanes)
{
    for (uint32_t position = MAX(stays->position, stays->first_working), last = MIN(end, stays->last_working);
         position < last;) {
        uint32_t next = MIN(last - 1, MAX(stays->stalls.position, position)) + 1;
        stays_add(stays, position, next, lanes);
        position = next;
        if (G_UNLIKELY(stays->stalls.position < next))
            stay_remove_stall(stays, next - 1);
    }
    stays->position = end;
    for (; G_UNLIKELY(stays->next_insertion_position < end);
         stays->next_insertion_position = (++stays->next_insertion)->insertion.position)
        each_lane (lane, lanes)
            stays->shifts[lane] += stays->next_insertion->insertion.time * stays->next_insertion->weights[lane];
}
