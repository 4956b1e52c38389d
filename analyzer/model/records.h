/* One small record for each side of each operation. Peers are process indices. */
#pragma once

#include "analyzer/model/timeline.h"

struct send {
    uint64_t bytes;
    uint32_t communicator, tag;
    uint32_t peer;  /* NONE if the send was cancelled. */
    uint32_t event; /* The position of the send event, on the location of start. */
    struct moment start, done;
};

/* What matching leaves of a send, whose other fields go to the receive. */
struct __attribute__((packed, aligned(4))) departure {
    uint64_t bytes;
    uint32_t peer;
    struct moment start;
};

struct __attribute__((packed, aligned(4))) receive {
    uint64_t bytes;
    uint32_t communicator, tag;
    uint32_t peer;  /* NONE if the receive was cancelled or never completed. */
    uint32_t order; /* Among the completions on its location; NONE if a gap has lost the completion. */
    struct moment post, completion;
    /* The other side, once it is matched. Until then send.location is NONE. */
    struct moment send, send_done;
    uint32_t send_event;
};

struct probe {
    struct moment call;
    struct receive found; /* The envelope that it saw; after matching, the whole receive of that message. */
};

struct collective {
    uint64_t bytes_sent, bytes_received;
    uint32_t communicator; /* NONE if it is unknown. */
    uint32_t member, root; /* Indices into the communicator's members. */
    patan_operation operation;
    struct moment start, completion; /* The same call, unless the operation is non-blocking. */
    uint32_t begin, end; /* Positions within those calls; an end of NONE stands for the leave until matching. */
    uint32_t sources;    /* For a neighbourhood collective, a group. */
    uint32_t sequence;   /* Among the operations on its communicator; set by matching. */
    bool completed;
    bool is_irregular; /* Its members need not all need each other, as in MPI_Alltoallv. */
    /* What matching finds; see patan_collective. */
    bool matched;
    struct moment awaited, last_arrived, root_start;
    patan_time awaited_begin, last_arrived_begin, root_begin, first_end;
};

enum omission_kind {
    OMITTED_SENDS,
    OMITTED_RECEIVES,
    OMITTED_COLLECTIVES,
    OMITTED_FENCES,   /* They are collective operations too. */
    OMITTED_ARRIVALS, /* The collective operations on a communicator's windows and files that began and ended in the
                         gap. */
    OMITTED_POSTS,
    OMITTED_STARTS,
    OMISSION_KINDS
};

/* MPI operations that have no records, because they lie in a gap. */
struct omission {
    uint64_t count, sum; /* See common/channel_sum.h. */
    struct moment at;
    enum omission_kind kind;
    uint32_t communicator;
    uint32_t peer; /* For messages, NONE if they could not be counted. Then the communicator may be NONE too. */
    uint32_t tag;  /* One of theirs. */
};

enum traffic_kind { TRAFFIC_SENDS, TRAFFIC_RECEIVES, TRAFFIC_COLLECTIVES, TRAFFIC_KINDS };

/* The messages of a stay in a gap to or from one peer; those received have one class of sizes. The profile has them
 * already. */
struct gap_traffic {
    uint64_t count;
    uint64_t bytes; /* Of collective operations: those for each partner. */
    struct moment call;
    enum traffic_kind kind;
    uint32_t peer;
};

/* Calls of MPI_Test or its kin that found nothing, folded into one. */
struct poll {
    struct moment call;
    uint64_t count;
};

/* What a call did to one file; see patan_io. */
struct file_access {
    uint64_t bytes, count;
    struct moment call;
    uint32_t file;     /* One of the trace's, or NONE. */
    uint8_t operation; /* patan_io_operation */
    bool is_collective;
    bool is_first; /* Of its call, and so the one that has the call's time. */
    bool is_sum;   /* Of a gap. Its call is one stay. */
};

enum rma_action {
    RMA_PUT,
    RMA_GET,
    RMA_ATOMIC,
    RMA_FENCE,
    RMA_POST,
    RMA_START,
    RMA_COMPLETE,
    RMA_WAIT,
    RMA_LOCK,
    RMA_FLUSH,
    RMA_UNLOCK
};

/* A call on a window. */
struct rma_call {
    uint64_t bytes_put, bytes_fetched;
    struct moment call;
    enum rma_action action;
    uint32_t window;  /* The communicator that stands for it, or NONE. */
    uint32_t target;  /* NONE for all. For post, start, complete and wait, a group. */
    uint32_t release; /* For an unlock, a position. */
    bool is_exclusive;
    /* What matching finds; see patan_rma. */
    bool in_epoch;
    patan_epoch epoch;
    struct moment awaited, last_transfer, progress;
};

static inline bool rma_is_transfer(const struct rma_call *call)
{
    return call->action <= RMA_ATOMIC;
}

/* A thread's creation is a signal like its end, but with this order. */
enum { ORDER_OF_CREATION = 1 };

/* The condition for which a pool's threads spin. A thread signals it by beginning to spin itself. */
enum { SPIN_OBJECT = 0 };

/* A call that may have waited for another thread. */
struct sync {
    uint64_t object; /* For an OpenMP barrier, its location's membership; for a wait for tasks, the task that waits. */
    uint32_t order;  /* Of a lock's acquisition, or of a barrier within its team. */
    patan_sync_kind kind : 8;
    bool is_cut;                  /* By a gap, where it ends. What follows the gap is another sync. */
    bool may_have_older_children; /* Of a wait for tasks: from before the end of the last gap. */
    uint32_t name;                /* Of a lock: one of the trace's names, or NONE. */
    struct moment call;
    uint32_t end;          /* A position. */
    struct moment awaited; /* Its location is NONE until, and unless, matching finds one. */
};

static inline bool sync_is_team_barrier(const struct sync *sync)
{
    return sync->kind == PATAN_OMP_BARRIER || sync->kind == PATAN_OMP_IMPLICIT_BARRIER;
}

static inline bool sync_is_for_lock(patan_sync_kind kind)
{
    return kind == PATAN_OMP_CRITICAL || kind == PATAN_OMP_LOCK || kind == PATAN_OMP_ORDERED ||
           kind == PATAN_PTHREAD_LOCK;
}

/* What may end a sync with the same object: a release, a signal, the end of a thread. Every lock's kind is OMP_LOCK. */
struct signal {
    uint64_t object;
    uint32_t order;
    patan_sync_kind kind;
    struct moment moment;
};

struct task {
    uint64_t id, parent;
    struct moment created;
};

/* A task starts after its creation, and a taskwait ends after the children. Those on one thread need no link. */
struct task_link {
    struct moment cause, effect;
};

struct records {
    ARRAY(struct send) sends;
    ARRAY(struct departure) departures;
    ARRAY(struct receive) receives;
    ARRAY(struct probe) probes;
    ARRAY(struct collective) collectives;
    ARRAY(struct rma_call) rma_calls;
    ARRAY(struct omission) omissions;
    ARRAY(struct gap_traffic) gap_traffic;
    ARRAY(struct poll) polls;
    ARRAY(struct file_access) file_accesses;
    ARRAY(struct sync) syncs;
    ARRAY(struct signal) signals;
    ARRAY(struct task) tasks;
    ARRAY(struct task) task_starts; /* With the moment at which each first ran on a thread. */
    ARRAY(struct task_link) task_links;
};

/* Applies a macro to each array of struct records, and to the moment at which the replay meets its records. */
#define EACH_RECORD_ARRAY(apply)    \
    apply(sends, start);            \
    apply(departures, start);       \
    apply(receives, completion);    \
    apply(probes, call);            \
    apply(collectives, completion); \
    apply(rma_calls, call);         \
    apply(omissions, at);           \
    apply(gap_traffic, call);       \
    apply(polls, call);             \
    apply(file_accesses, call);     \
    apply(syncs, call);             \
    apply(signals, moment);         \
    apply(tasks, created);          \
    apply(task_starts, created);    \
    apply(task_links, effect)

void records_move(struct records *to, struct records *from);
void records_free(struct records *records);
