/* A table of sums over messages that becomes coarser when it is full. No sum is lost by that. */
#pragma once

#include "analyzer/model/trace.h"

enum { MOST_FLOWS = 32 * 1024 };

struct flow_key {
    uint32_t sender, receiver;        /* The first rank of a block. */
    uint32_t slice;                   /* The first time slice of a period. */
    uint32_t send_call, receive_call; /* Call paths; the first is OUTSIDE if the send is not in the trace. */
    uint32_t size;                    /* The number of bits in the number of bytes. */
};

struct flow {
    struct flow_key key;
    int64_t messages, bytes, waiting;
};

typedef ARRAY(struct flow) flow_array;

struct grain {
    uint32_t ranks, slices; /* In a block and in a period: powers of two. */
    bool by_name;           /* The first call path that ends in a region stands for all that do. */
};

/* Ever coarser grains, of which the first is exact. */
struct resolutions {
    ARRAY(struct grain) grains;
    uint32_t *first_by_name; /* By call path. */
};

void resolutions_init(struct resolutions *resolutions, const struct trace *trace, uint32_t slice_count);
void resolutions_free(struct resolutions *resolutions);

struct flow_table {
    const struct resolutions *resolutions;
    uint32_t level; /* Among the resolutions. */
    flow_array flows;
    struct id_map flow_by_hash;
};

/* The flow may be of any finer level. */
void flow_table_add(struct flow_table *table, const struct flow *flow);

/* A copy at a level that is no finer. */
struct flow_table flow_table_coarsened(const struct flow_table *table, uint32_t level);
void flow_table_free(struct flow_table *table);

void flows_sort(flow_array *flows);
