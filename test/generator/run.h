/*
 * A simulated run. Every pass simulates all ranks with the same noise, and writes the events of a few of them, so that
 * neither memory nor open files grow with the trace.
 */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>

enum { SAMPLE_PERIOD = 4000000, ROW_LENGTH = 8, WORLD = 0, FIRST_ROW = 2, MESSAGE_BYTES = 64 };

/* Each is a region, and the one calling context that ends in it. A caller comes before what it calls. */
enum site {
    MAIN,
    INIT,
    FINALIZE,
    SOLVE,
    UPDATE,
    UPDATE_INTERIOR,
    UPDATE_BOUNDARY,
    HALO_EXCHANGE,
    IRECV,
    ISEND,
    WAITALL,
    RESIDUAL_REDUCE,
    ALLREDUCE,
    PASS_ON,
    RECV,
    SEND,
    REDISTRIBUTE,
    BCAST,
    REDUCE,
    ALLTOALL,
    BARRIER,
    SITE_COUNT,
    NO_SITE = SITE_COUNT
};

extern const struct site_definition {
    const char *name;
    enum site caller;
    OTF2_RegionRole role;
} sites[SITE_COUNT];

struct settings {
    int ranks, nodes, seed;
    gint64 events, work, skew;
    gboolean enter_leave;
};

struct rank {
    OTF2_EvtWriter *writer; /* NULL if another pass writes the rank. */
    uint64_t now, noise, until_sample, requests;
    uint64_t sent[2]; /* When the latest message in each direction left. */
    uint64_t clock_offset;
    enum site site; /* The innermost frame after the latest event. */
};

struct run {
    const struct settings *settings;
    struct rank *ranks;
    uint32_t size;
    uint64_t events;
};

/* One step of all ranks. */
typedef void pattern_step(struct run *run, uint64_t step);
pattern_step *pattern_find(const char *name);

void run_begin(struct run *run);
void run_end(struct run *run);

/* Each of these advances the rank's time. A receive is told when its message left, and a send returns that. */
void rank_compute(struct run *run, struct rank *rank);
uint64_t rank_send(struct run *run, struct rank *rank, uint32_t peer);
void rank_receive(struct run *run, struct rank *rank, uint32_t peer, uint64_t sent);
void rank_post_halos(struct run *run, struct rank *rank, const uint32_t peers[2]);
void rank_await_halos(struct run *run, struct rank *rank, const uint32_t peers[2]);

/* Among `count` ranks from `first`, which is the root. */
void run_collective(struct run *run, enum site call, OTF2_CommRef comm, uint32_t first, uint32_t count);

static inline uint32_t rank_node(const struct settings *settings, uint32_t rank)
{
    return (uint64_t)rank * settings->nodes / settings->ranks;
}

void definitions_write(OTF2_GlobalDefWriter *writer, const struct run *run, const uint64_t *event_counts);
