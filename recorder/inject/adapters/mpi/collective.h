/*
 * Policy for collectives. Bytes are counted as if every block went straight from its origin to each rank that needs
 * it, the rank itself included, except that MPI_IN_PLACE leaves a rank's own block where it is.
 */
#pragma once

#include "recorder/inject/adapters/mpi/call.h"

/* One side's blocks, one for each rank. Only what the standard calls significant is ever read. */
struct blocks {
    MPI_Count count;
    MPI_Datatype type;
    const int *counts;             /* in place of count */
    const MPI_Count *large_counts; /* likewise */
    const MPI_Datatype *types;     /* in place of type */
};

#define BLOCK_COUNTS(array) \
    .counts = _Generic((array), const int *: (array), default: NULL), .large_counts = _Generic((array), const int *: NULL, default: (array))
#define BLOCKS(each, datatype) (&(struct blocks){.count = (each), .type = (datatype)})
#define BLOCKS_V(array, datatype) (&(struct blocks){BLOCK_COUNTS(array), .type = (datatype)})
#define BLOCKS_W(array, datatypes) (&(struct blocks){BLOCK_COUNTS(array), .types = (datatypes)})

/* Who gives data to whom. */
enum flow {
    FLOW_NONE,
    FLOW_FROM_ROOT,
    FLOW_TO_ROOT,
    FLOW_SAME_TO_ALL,  /* everyone sends its one block to everyone */
    FLOW_EACH_TO_EACH, /* everyone has a block of its own for everyone */
    FLOW_SPLIT_TO_ALL, /* everyone sends block i to rank i */
    FLOW_UPWARDS,      /* to the same and all higher ranks */
    FLOW_ONLY_UPWARDS,
    FLOW_NEIGHBOURS, /* a block for each edge of the topology */
};

struct collective {
    OTF2_CollectiveOp operation;
    enum journal_mode mode;
    enum flow flow;
    MPI_Comm comm;
    int root;
    bool in_place;
    const struct blocks *send;
    const struct blocks *receive;
};

static inline void manner_note(struct journal *journal, enum journal_mode mode, bool among_neighbours)
{
    if (mode != JOURNAL_BLOCKING || among_neighbours)
        JOURNAL_APPEND(journal, journal_manner, JOURNAL_MANNER, mode, .among_neighbours = among_neighbours);
}

void collective_note(struct journal *journal, const struct collective *call);
