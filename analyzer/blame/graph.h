/* The causal graph. Each location holds its own waits, and a link to each wait that it caused. */
#pragma once

#include "analyzer/blame/blame.h"
#include "analyzer/model/devices.h"
#include "analyzer/replay/sum_table.h"

/* A place on a timeline, with the number of the location's waits that are over by then. */
struct mark {
    uint32_t position, waits;
};

/* From where two locations last synchronised to the call in question. */
struct interval {
    struct mark start, end;
};

struct link {
    uint32_t waiter, wait;
    struct interval interval; /* On the cause's side. */
};

/* How a wait is explained, in the terms of docs/reference/metrics.md. */
struct explanation {
    struct interval interval; /* On the waiter's side. */
    patan_time direct;        /* D */
    patan_time total;         /* D + Omega; if it is 0, nothing explains the wait. */
};

/* A part of a link's D. */
struct __attribute__((packed, aligned(4))) reason {
    patan_time time;
    uint32_t callpath : 30;
    uint32_t is_main : 1; /* Its frame has most of D + Omega. */
    uint32_t is_last : 1; /* Of its link's. */
};

struct work_item {
    patan_time time;
    uint32_t index; /* Of a call path, or of a pool. */
    uint32_t is_pool;
};

struct remote_wait {
    uint32_t index; /* Among all waits of its location. */
    uint32_t callpath;
    uint32_t first_item, item_count;
};

/* In a run with gaps, the waits are in widened time. */
struct recorded_wait {
    struct stretch when;
    /* With the first, a location's waits of one metric add up to what is estimated; with the second, those at a path.
     */
    double weight, weight_at_path;
};

struct vertex {
    detection_array waits;
    ARRAY(struct recorded_wait) recorded;   /* By wait; empty in a run without gaps. */
    ARRAY(struct explanation) explanations; /* By wait. */
    ARRAY(double) inherited;                /* By wait and kind. */
    ARRAY(patan_time) waited_before;        /* By wait, and one more. */
    ARRAY(struct link) links;               /* In the order of their causing calls. */
    ARRAY(struct reason) reasons;           /* Of each link with a D, in their order. */
    ARRAY(patan_time) checkpoints; /* Work by node up to every stride-th entry, so that no interval is walked twice. */
    ARRAY(uint32_t) checkpoint_waits;
    uint32_t stride;
    struct id_map thread_groups; /* The teams and pthread barriers that it takes part in. */
    /* Only in the proxy for another worker's location. */
    ARRAY(struct remote_wait) remote_waits; /* By wait. */
    ARRAY(struct work_item) work_items;
    struct call_tree remote_tree;
};

struct graph {
    const struct trace *trace, *recorded; /* The first is the widened one. */
    const struct catalog *catalog;
    struct slices *slices;
    struct exchange *exchange;
    struct vertex *vertices; /* By location. */
    struct blame *result;
    uint32_t *kind_by_delay; /* Only the catalog's delays that occur get a kind. */
    uint32_t *delay_by_kind;
    uint32_t kind_count;
    size_t most_pools, most_nodes; /* Of any location. */
    struct stretch phase;
};

static inline uint32_t wait_kind(const struct graph *graph, const struct detection *wait)
{
    return graph->kind_by_delay[graph->catalog->metrics.items[wait->metric].delay];
}

static inline bool wait_is_idle(const struct detection *wait)
{
    return wait->metric == METRIC_OMP_IDLE_THREADS;
}

/*
 * Such a wait has its costs at the kernel or copy that is its cause. To all who wait in turn, that operation is work of
 * the thread's own. Were it waiting, a kernel that takes as long on all ranks would be blamed for another's lateness.
 */
static inline bool wait_is_for_device(const struct graph *graph, uint32_t waiter, const struct detection *wait)
{
    const struct location *locations = graph->trace->locations.items;
    return G_UNLIKELY(graph->trace->devices.count) && wait->cause.location != NONE &&
           location_is_stream(&locations[wait->cause.location]) &&
           locations[wait->cause.location].info.rank == locations[waiter].info.rank;
}

/* The time over which it takes on the costs of later waits. */
static inline patan_time wait_inheriting_time(const struct graph *graph, uint32_t waiter, const struct detection *wait)
{
    return wait_is_for_device(graph, waiter, wait) ? 0 : wait->until - wait->from;
}

/* The waiters of a location's links lie all over the memory. */
static inline void link_prefetch(const struct graph *graph, const struct link *link)
{
    const struct vertex *waiter = &graph->vertices[link->waiter];
    __builtin_prefetch(&waiter->explanations.items[link->wait]);
    __builtin_prefetch(&waiter->waits.items[link->wait]);
}

static inline struct recorded_wait wait_as_recorded(const struct vertex *vertex, size_t wait)
{
    const struct detection *own = &vertex->waits.items[wait];
    return vertex->recorded.count ? vertex->recorded.items[wait]
                                  : (struct recorded_wait){{own->from, own->until}, 1, 1};
}

static inline patan_time wait_counted(const struct graph *graph, const struct detection *wait)
{
    return during_length(graph->trace, (struct stretch){wait->from, wait->until});
}

/* A wait that does not count costs nothing, but still passes the costs of later ones on to its cause. */
static inline double wait_cost(const struct graph *graph, const struct vertex *vertex, size_t wait)
{
    return (double)wait_counted(graph, &vertex->waits.items[wait]) * wait_as_recorded(vertex, wait).weight;
}

/* The number of waits that end at or before the time. */
static inline uint32_t waits_over_by(const detection_array *waits, patan_time time)
{
    return array_count_leading(wait, waits, wait->until <= time);
}

/* Gives each wait an inheritance of nothing. */
void vertex_open_inheritance(const struct graph *graph, struct vertex *vertex);

/* For a run with gaps. Of the location's sums of waiting, those are left for whose paths no wait stands. */
void waits_widen(const struct graph *graph, uint32_t index);
void critical_path_scale(const struct graph *graph, uint32_t index, struct sum_table *table);
void results_narrow(const struct graph *graph, uint32_t index);

/* The steps, in their order. Those with an index are parallel tasks for one location. */
void links_mail(uint32_t index, void *graph);
void intervals_find(uint32_t index, void *graph);
void work_index(uint32_t index, void *graph);
void remote_waits_receive(struct graph *graph);
void explanations_find(uint32_t index, void *graph);
void costs_propagate(struct graph *graph);
void remote_waits_reply(struct graph *graph);
void costs_charge(const struct graph *graph, uint32_t index, struct sum_table *table);
void critical_path_walk(struct graph *graph);
void critical_path_charge(const struct graph *graph, uint32_t index, struct sum_table *table);
