/* What a rank can do, how long it takes, and the records that it leaves. Times are nanoseconds. */
#include "run.h"

enum { CALL_TIME = 150, LATENCY = 900, STEPS_PER_HICCUP = 64, HICCUP_FACTOR = 4 };

#define EMIT(run, rank, record, ...)                                                                          \
    do {                                                                                                      \
        (run)->events++;                                                                                      \
        if ((rank)->writer)                                                                                   \
            OTF2_EvtWriter_##record((rank)->writer, NULL, (rank)->now + (rank)->clock_offset, ##__VA_ARGS__); \
    } while (0)

/* Below the bound, from a linear congruential sequence. */
static uint64_t noise_draw(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)((unsigned __int128)*state * bound >> 64);
}

static bool site_is_within(enum site site, enum site outer)
{
    while (site != outer && site != NO_SITE)
        site = sites[site].caller;
    return site == outer;
}

/* Makes the site the innermost frame, and returns the number of new frames. */
static uint32_t rank_move(struct run *run, struct rank *rank, enum site site)
{
    if (site_is_within(rank->site, site)) {
        for (; rank->site != site; rank->site = sites[rank->site].caller)
            if (run->settings->enter_leave)
                EMIT(run, rank, Leave, rank->site);
        return 0;
    }
    uint32_t entered = rank_move(run, rank, sites[site].caller) + 1;
    rank->site = site;
    if (run->settings->enter_leave)
        EMIT(run, rank, Enter, site);
    return entered;
}

static void call_enter(struct run *run, struct rank *rank, enum site call)
{
    rank->now += CALL_TIME / 3;
    uint32_t entered = rank_move(run, rank, call);
    if (!run->settings->enter_leave)
        EMIT(run, rank, CallingContextEnter, call, entered + 1);
}

static void call_last_until(struct rank *rank, uint64_t time)
{
    rank->now = MAX(rank->now, time) + CALL_TIME + noise_draw(&rank->noise, CALL_TIME);
}

static void call_leave(struct run *run, struct rank *rank)
{
    if (!run->settings->enter_leave)
        EMIT(run, rank, CallingContextLeave, rank->site);
    rank_move(run, rank, sites[rank->site].caller);
}

void rank_compute(struct run *run, struct rank *rank)
{
    uint64_t work = run->settings->work * 3 / 4 + noise_draw(&rank->noise, run->settings->work / 2);
    uint64_t end = rank->now + (noise_draw(&rank->noise, STEPS_PER_HICCUP) ? work : work * HICCUP_FACTOR);
    if (run->settings->enter_leave) {
        rank_move(run, rank, UPDATE);
    } else {
        for (; rank->now + rank->until_sample <= end; rank->until_sample = SAMPLE_PERIOD) {
            rank->now += rank->until_sample;
            enum site site = rank->now % 4 ? UPDATE_INTERIOR : UPDATE_BOUNDARY;
            uint32_t entered = rank_move(run, rank, site);
            EMIT(run, rank, CallingContextSample, site, entered + 1, 0);
        }
        rank->until_sample -= end - rank->now;
    }
    rank->now = end;
}

uint64_t rank_send(struct run *run, struct rank *rank, uint32_t peer)
{
    call_enter(run, rank, SEND);
    uint64_t sent = rank->now;
    EMIT(run, rank, MpiSend, peer, WORLD, 0, MESSAGE_BYTES);
    call_last_until(rank, 0);
    call_leave(run, rank);
    return sent;
}

void rank_receive(struct run *run, struct rank *rank, uint32_t peer, uint64_t sent)
{
    call_enter(run, rank, RECV);
    call_last_until(rank, sent + LATENCY);
    EMIT(run, rank, MpiRecv, peer, WORLD, 0, MESSAGE_BYTES);
    call_leave(run, rank);
}

/* A message with tag N comes from peer N, and goes to the other one. */
void rank_post_halos(struct run *run, struct rank *rank, const uint32_t peers[2])
{
    for (int tag = 0; tag < 2; tag++) {
        call_enter(run, rank, IRECV);
        EMIT(run, rank, MpiIrecvRequest, rank->requests + 1 + tag);
        call_last_until(rank, 0);
        call_leave(run, rank);
    }
    for (int tag = 0; tag < 2; tag++) {
        call_enter(run, rank, ISEND);
        rank->sent[tag] = rank->now;
        EMIT(run, rank, MpiIsend, peers[!tag], WORLD, tag, MESSAGE_BYTES, rank->requests + 3 + tag);
        call_last_until(rank, 0);
        call_leave(run, rank);
    }
}

void rank_await_halos(struct run *run, struct rank *rank, const uint32_t peers[2])
{
    call_enter(run, rank, WAITALL);
    call_last_until(rank, MAX(run->ranks[peers[0]].sent[0], run->ranks[peers[1]].sent[1]) + LATENCY);
    for (int tag = 0; tag < 2; tag++)
        EMIT(run, rank, MpiIrecv, peers[tag], WORLD, tag, MESSAGE_BYTES, rank->requests + 1 + tag);
    for (int tag = 0; tag < 2; tag++)
        EMIT(run, rank, MpiIsendComplete, rank->requests + 3 + tag);
    rank->requests += 4;
    call_leave(run, rank);
}

void run_collective(struct run *run, enum site call, OTF2_CommRef comm, uint32_t first, uint32_t count)
{
    static const OTF2_CollectiveOp operations[SITE_COUNT] = {[ALLREDUCE] = OTF2_COLLECTIVE_OP_ALLREDUCE,
                                                             [BCAST] = OTF2_COLLECTIVE_OP_BCAST,
                                                             [REDUCE] = OTF2_COLLECTIVE_OP_REDUCE,
                                                             [ALLTOALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
                                                             [BARRIER] = OTF2_COLLECTIVE_OP_BARRIER};
    struct rank *root = &run->ranks[first];
    uint64_t awaited = 0, block = call == BARRIER ? 0 : sizeof(double);
    for (struct rank *rank = root; rank < root + count; rank++) {
        call_enter(run, rank, call);
        EMIT(run, rank, MpiCollectiveBegin);
        if (call != BCAST || rank == root)
            awaited = MAX(awaited, rank->now + LATENCY);
    }
    for (struct rank *rank = root; rank < root + count; rank++) {
        uint64_t targets = call == REDUCE ? 1 : call == BCAST && rank != root ? 0 : count;
        uint64_t sources = call == BCAST ? 1 : call == REDUCE && rank != root ? 0 : count;
        call_last_until(rank, sources ? awaited : 0);
        EMIT(run, rank, MpiCollectiveEnd, operations[call], comm,
             call == BCAST || call == REDUCE ? 0 : OTF2_COLLECTIVE_ROOT_NONE, targets * block, sources * block);
        call_leave(run, rank);
    }
}

/* A call that no rank leaves before all have entered it. */
static void run_meet(struct run *run, enum site call)
{
    uint64_t last = 0;
    for (struct rank *rank = run->ranks; rank < run->ranks + run->size; rank++) {
        call_enter(run, rank, call);
        last = MAX(last, rank->now);
    }
    for (struct rank *rank = run->ranks; rank < run->ranks + run->size; rank++) {
        call_last_until(rank, last + LATENCY);
        call_leave(run, rank);
    }
}

static uint64_t noise_start(const struct settings *settings, uint64_t stream)
{
    uint64_t state = ((uint64_t)settings->seed << 32 | stream) + 1;
    for (int round = 0; round < 3; round++)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15U;
    return state;
}

void run_begin(struct run *run)
{
    for (uint32_t i = 0; i < run->size; i++) {
        struct rank *rank = &run->ranks[i];
        uint64_t node_noise = noise_start(run->settings, run->size + rank_node(run->settings, i));
        *rank = (struct rank){.writer = rank->writer,
                              .noise = noise_start(run->settings, i),
                              .clock_offset = noise_draw(&node_noise, run->settings->skew),
                              .site = NO_SITE};
        rank->until_sample = noise_draw(&rank->noise, SAMPLE_PERIOD);
        EMIT(run, rank, ProgramBegin, MAIN, 0, NULL);
    }
    run_meet(run, INIT);
}

void run_end(struct run *run)
{
    run_meet(run, FINALIZE);
    for (struct rank *rank = run->ranks; rank < run->ranks + run->size; rank++) {
        rank_move(run, rank, NO_SITE);
        EMIT(run, rank, ProgramEnd, 0);
    }
}
