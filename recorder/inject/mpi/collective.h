/*
 * Policy for collectives. Bytes are counted as if every block went straight from its origin to each rank that needs
 * it, the rank itself included, except that MPI_IN_PLACE leaves a rank's own block where it is.
 */
#pragma once

#include "recorder/inject/mpi/call.h"

/* One side's blocks, one for each rank. Only what the standard calls significant is ever read. */
struct blocks {
    int count;
    MPI_Datatype type;
    const int *counts;         /* in place of count */
    const MPI_Datatype *types; /* in place of type */
};

#define BLOCKS(each, datatype) (&(struct blocks){.count = (each), .type = (datatype)})
#define BLOCKS_V(array, datatype) (&(struct blocks){.counts = (array), .type = (datatype)})
#define BLOCKS_W(array, datatypes) (&(struct blocks){.counts = (array), .types = (datatypes)})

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
};

struct collective {
    OTF2_CollectiveOp operation;
    enum flow flow;
    MPI_Comm comm;
    int root;
    bool in_place;
    const struct blocks *send;
    const struct blocks *receive;
};

void collective_note(struct journal *journal, const struct collective *call);
