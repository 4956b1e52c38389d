/*
 * A runner takes a location through its timeline, until a junction lacks a cause. The times are doubles, which the
 * processor compares several at a time. No result depends on the order in which causes arrive.
 */
#pragma once

#include "analyzer/predict/stays.h"

/* In a run with gaps: how much the shifts' growth differs from one stretch to the next. */
struct scatter {
    uint32_t stretch; /* The one that the runner is in. */
    double shifts[MOST_LANES], rates[MOST_LANES], squares[MOST_LANES];
};

struct runner {
    struct junction *junctions;
    const struct edge *next_edge, *edges_end;
    const struct call_node *nodes;
    patan_time *times; /* Or NULL. */
    uint32_t next_junction, junction_count;
    bool is_blocked, is_done, has_open_sends;
    struct stays stays;
    struct location_graph *graph;
    uint32_t last;
    uint32_t first_noted;             /* The next position at which the time is needed. */
    double in_kept_order[MOST_LANES]; /* How much its waiting has changed at junctions that keep an order. */
    double sends_done[MOST_LANES];    /* Of those that were made non-blocking. */
    struct scatter *scatter;          /* Or NULL. */
};

struct hub_place {
    uint32_t location, index;
};

/* The runners that one thread advances. */
struct runner_group {
    const struct scenarios *scenarios;
    const struct trace *trace;
    struct span own;
    unsigned lanes;         /* All or half of them, whether or not they are in use. */
    struct runner *runners; /* By location, for all groups. */
    /* For each junction at which some causes have arrived: their number, and then the latest time in each lane. */
    ARRAY(double) arrivals;
    ARRAY(uint32_t) unused_arrivals;
    ARRAY(uint32_t) woken; /* The locations whose junction has got its last cause. */
    ARRAY(uint32_t) ready; /* The others that can go on. They wait for the next round of turns. */
    ARRAY(struct hub_place) complete_hubs;
    byte_array outgoing; /* For each edge to another group: the edge, the time of its cause, and its shifts. */
    double ends[MOST_LANES];
    char padding[64]; /* Keeps two threads' groups off one cache line. */
};

static inline size_t outgoing_size(const struct runner_group *group)
{
    return sizeof(struct edge) + (1 + group->lanes) * sizeof(double);
}

/* With `times`, the runner notes the first lane's time for each entry there. */
void runner_start(struct runner_group *group, struct node_changes *changes, uint32_t index, patan_time *times);

/* Takes one of another group's outgoing records. */
void runners_receive(struct runner_group *group, const void *record);

/* Goes on until none can, or until others have much to do. */
void runners_advance(struct runner_group *group);

/* For when all are blocked, which takes wrong matches and equal times. The junction takes as long as it did. */
void runner_break_cycle(struct runner_group *group, uint32_t index);
void runners_free(struct runner_group *group);
