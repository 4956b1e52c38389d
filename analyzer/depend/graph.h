/*
 * Every dependence of the run, also where nobody had to wait. A junction is a stretch of a timeline, usually a call,
 * whose end depends on moments elsewhere. It ends at the latest of
 *
 *     its begin + its own time,    and for each edge,    the edge's cause + the edge's time.
 *
 * The times are chosen so that this gives the recorded end. Where many depend on many, as in a barrier, the edges lead
 * through a hub, which is a junction on no timeline.
 *
 * For a run with gaps the times are those of the widened trace. Time that does not count has no length.
 */
#pragma once

#include "analyzer/depend/stalls.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"

enum junction_trait {
    JUNCTION_SYNCHRONISES = 1, /* A collective operation of MPI in which all wait for all. */
    JUNCTION_OF_WORLD = 2,     /* A collective operation of all ranks. */
    JUNCTION_OF_TEAM = 4,      /* A barrier of threads. */
    JUNCTION_KEEPS_ORDER = 8   /* A lock, a task or a receive that another run might take in another order. */
};

/* Of a thread's start, which depends on its causes alone. */
#define NO_OWN_TIME (INT64_MIN / 4)

struct __attribute__((packed, aligned(4))) junction {
    patan_time own;
    uint32_t begin, end; /* Positions. Of a hub: the range of its edges. */
    uint32_t node;
    uint32_t cause_count : 28, traits : 4;
    uint32_t arrivals; /* For a replay's use, and NONE between replays. */
};

/* In widened time a message stands for several, and not for a whole number. */
enum { HOP = 64 };

struct __attribute__((packed, aligned(4))) edge {
    patan_time time;
    uint32_t position; /* Of its cause, or the index of the hub. */
    uint32_t location;
    uint32_t junction;
    uint32_t to_hub : 1;
    uint32_t hops : 31; /* The messages in a row that it stands for, times HOP; 0 if it does not cross the network. */
};

typedef ARRAY(struct junction) junction_array;
typedef ARRAY(struct edge) edge_array;

/* A location's part of the graph. All are in the order of their positions. */
struct location_graph {
    junction_array junctions, hubs;
    edge_array edges, hub_edges;
    stall_array stalls;
    ARRAY(patan_time) core_waits; /* By junction: the part of its own and its edges' times that is due to those. */
    uint32_t first_working, last_working; /* The positions between MPI_Init and MPI_Finalize, or else all. */
    bool ends_run;                        /* The working phase is over once all such have reached the last of those. */
};

struct dependence_graph {
    struct location_graph *locations; /* Only a worker's own are filled. */
    struct span own;
};

/* `waits` are by location. Those that no record explains become dependences too. */
void graph_build(struct dependence_graph *graph, const struct trace *trace, const detection_array *waits,
                 struct exchange *exchange);
void graph_free(struct dependence_graph *graph);
