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

/* After stay_add: takes away the stall, with what that has just gained. */
void stay_remove_stall(struct stays *stays, uint32_t position);

static inline __attribute__((always_inline)) void stay_add(struct stays *stays, uint32_t position, unsigned lanes)
{
    const struct entry *entry = &stays->entries[position];
    const struct node_change *change = stays->changes[entry->node];
    if (!change)
        return;
    double time = (double)(entry[1].time - entry->time), *shifts = stays->shifts;
    each_lane (lane, lanes)
        shifts[lane] += time * change->growth[lane];
    for (const struct shared_part *part = change->shared; part < change->shared + change->shared_count; part++) {
        const struct piece **piece = &stays->pieces[part->balance];
        while ((*piece)->end <= position)
            ++*piece;
        double growth = time * (*piece)->growth;
        each_lane (lane, lanes)
            shifts[lane] += growth * part->weights[lane];
    }
}

/* Moves on to a later position, and adds what the stays on the way gain. */
static inline __attribute__((always_inline)) void stays_pass(struct stays *stays, uint32_t end, unsigned lanes)
{
    for (uint32_t position = MAX(stays->position, stays->first_working), last = MIN(end, stays->last_working);
         position < last; position++) {
        stay_add(stays, position, lanes);
        if (G_UNLIKELY(stays->stalls.position <= position))
            stay_remove_stall(stays, position);
    }
    stays->position = end;
    for (; G_UNLIKELY(stays->next_insertion_position < end);
         stays->next_insertion_position = (++stays->next_insertion)->insertion.position)
        each_lane (lane, lanes)
            stays->shifts[lane] += stays->next_insertion->insertion.time * stays->next_insertion->weights[lane];
}
