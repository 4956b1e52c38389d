/* What several sets of changes do to each call path. A replay tries them side by side, each in a lane of its own. */
#pragma once

#include "analyzer/predict/balance.h"
#include "analyzer/predict/core_floor.h"
#include "analyzer/predict/selection.h"

enum { MOST_LANES = 16 };

typedef uint16_t lane_set;

#define each_lane(lane, count) _Pragma("omp simd") for (unsigned(lane) = 0; (lane) < (count); (lane)++)

/* It lasts as long as the graph, since later replays mostly combine the changes of earlier ones. */
struct prediction_input {
    const struct trace *trace;
    const struct dependence_graph *graph;
    struct exchange *exchange;
    struct selector selector;
    ARRAY(struct balance) balances;
    struct core_floor floor;
};

struct scenarios {
    struct prediction_input *input;
    unsigned count;
    double (*factors)[MOST_LANES];   /* By call path: what its time is multiplied by. */
    lane_set *removed, *nonblocking; /* By call path. */
    bool skips_junctions;            /* Either of those is not empty. */
    ARRAY(lane_set) balanced;        /* By the input's balances. */
    double latency[MOST_LANES];      /* For each unit of an edge's hops. */
    double has_cores[MOST_LANES];    /* 1 if no thread waits for a core, and else 0. */
};

struct scenarios scenarios_new(struct prediction_input *input);
void scenarios_free(struct scenarios *scenarios);

/* Fills the next lane from a list of changes. All workers call it together, and fail together. */
bool scenario_add(struct scenarios *scenarios, const char *const *changes, GError **error);

static inline bool kind_is_transfer(uint32_t kind)
{
    return kind >= METRIC_MPI_SYNCHRONIZATION && kind < METRIC_MPI_IO;
}

static inline bool kind_is_barrier(uint32_t kind)
{
    return kind == METRIC_MPI_SYNC_COLLECTIVE || kind == METRIC_OMP_EBARRIER || kind == METRIC_OMP_IBARRIER ||
           kind == METRIC_PTHREAD_BARRIER;
}
