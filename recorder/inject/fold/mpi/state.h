/*
 * MPI in the fold. It follows the thread's requests and objects in stretches as well, since a gap must know what they
 * stand for. What a gap has to write is a list of items in the order of time. Whatever ends in the gap in which it
 * began is taken off that list, and is counted instead.
 */
#pragma once

#include "recorder/format/mpi_gaps.h"
#include "recorder/inject/fold/core.h"

#include <sys/param.h>

/* A request, a use of one, an object or a count. */
struct item {
    struct item *previous, *next; /* in the gap's list; `next` is NULL if it is not there */
    struct item *sibling;         /* the next request with this handle, or the next count on this object */
    struct item *object;          /* of a request or a count; of an object, its parent while it is listed */
    union {
        struct item *start;  /* of a persistent request: the listed use that has started it, or NULL */
        struct item *counts; /* of an object */
    };
    uint32_t references; /* to an object, by requests and by listed objects */
    bool is_over;        /* an object has been freed; a persistent request is not active */
    bool is_known;       /* this thread has made the object; the request is in a queue */
    bool is_cancelling;
    union {
        struct journal_moment moment;
        struct journal_gap_request request;
        struct journal_gap_use use;
        struct journal_gap_object made;
        struct journal_gap_count count;
    };
};

/* What the arguments of a call have said. Beyond 80 bytes, GCC clears it with a slow string instruction. */
struct mpi_call {
    uint32_t nesting;      /* 0 if there is no call */
    uint32_t first_handle; /* its requests, or the ranks of its epoch, start here in `handles` */
    uint64_t time;         /* of its enter */
    uint32_t kind;         /* of its main argument, or 0 */
    uint32_t stride;
    uint8_t detail, mode;                   /* of that; enum journal_mode */
    bool has_send, is_exchange, is_flagged; /* the last: among neighbours, or a collective file access */
    int32_t peer, tag, send_peer, send_tag;
    uint64_t handle, sent, received; /* of requests, `handle` is their variable; of a new file, `sent` is its name */
    struct item *made;
};

/* Where the messages of a call path that are like the last one go. */
struct route {
    uint64_t key; /* the path, the direction and the class of sizes */
    uint64_t envelope;
    const struct item *comm; /* NULL if it is not in use */
    struct journal_gap_count *count;
    uint64_t *amounts;
    uint64_t hash;
};

enum { ROUTES = 32, RECENT_QUEUES = 32 };

struct mpi_fold {
    struct fold *fold;
    struct mpi_call call;
    struct fold_array outer_calls, handles;
    uint64_t compact_comm;
    bool has_new_compact_comm;
    bool has_completed; /* the call has its variant */

    struct item list; /* its two ends */
    uint32_t foreign; /* how many of those concern other threads' requests and objects */
    struct fold_table queues, objects, counts, known_names;
    struct fold_array names; /* the gap's records of them */
    /* These spare most look-ups. The routes hold while the sums stay where they are, and no count is freed. */
    struct item *last_object;
    struct queue *recent_queues[RECENT_QUEUES];
    struct route routes[ROUTES];
    const void *routed_sums;
    struct item *unused, *chunks, spare;
};

static inline bool mpi_in_gap(const struct mpi_fold *mpi)
{
    return mpi->fold->phase != FOLD_COPYING;
}

/* ---- items.c ---- */

struct item *item_new_slowly(struct mpi_fold *mpi);

/* Only what precedes its record is cleared. Never NULL: without memory, the fold fails. */
static inline struct item *item_new(struct mpi_fold *mpi)
{
    struct item *item = mpi->unused ?: item_new_slowly(mpi);
    mpi->unused = item->sibling;
    __builtin_memset(item, 0, offsetof(struct item, moment));
    return item;
}

/* In a gap, puts it on the list. */
static inline void item_list(struct mpi_fold *mpi, struct item *item)
{
    if (!mpi_in_gap(mpi) || mpi->fold->error)
        return;
    item->previous = mpi->list.previous;
    item->next = &mpi->list;
    mpi->list.previous = item->previous->next = item;
}

static inline void item_unlist(struct item *item)
{
    if (item->next) {
        item->previous->next = item->next;
        item->next->previous = item->previous;
        item->next = NULL;
    }
}

static inline void item_free(struct mpi_fold *mpi, struct item *item)
{
    item_unlist(item);
    item->sibling = mpi->unused;
    mpi->unused = item;
}

/* Whether there is room for one more item that another thread has to make sense of. */
bool foreign_fits(struct mpi_fold *mpi);
void items_write(struct mpi_fold *mpi);
void items_close(struct mpi_fold *mpi);

/* ---- objects.c ---- */

struct item *object_look_up(struct mpi_fold *mpi, enum journal_object_kind kind, uint64_t handle);

/* One that this thread has not made is known by its handle alone. */
static inline struct item *object_find(struct mpi_fold *mpi, enum journal_object_kind kind, uint64_t handle)
{
    struct item *last = mpi->last_object;
    return last && last->made.handle == handle && last->made.head.detail == kind ? last
                                                                                 : object_look_up(mpi, kind, handle);
}

/* The record's index is among the creations that are already counted. */
struct item *object_add(struct mpi_fold *mpi, const struct journal_gap_object *record);
/* Counts the creation, and adds the object. */
struct item *object_create(struct mpi_fold *mpi, struct journal_gap_object record);
void object_release(struct mpi_fold *mpi, struct item *object, uint64_t time);
/* Frees it if nothing needs it any more. */
void object_settle(struct mpi_fold *mpi, struct item *object);

static inline void object_unreference(struct mpi_fold *mpi, struct item *object)
{
    object->references--;
    if (object->is_over)
        object_settle(mpi, object);
}

/* When a gap has been written. */
void object_forget_count(struct mpi_fold *mpi, struct item *object);

/* These do nothing outside gaps. `object` may be NULL for the kinds that have none. */
void count_add(struct mpi_fold *mpi, struct item *object, enum journal_count_kind kind, int32_t peer, uint64_t time);
/* Adds `number`, which is 1 or -1. Returns the count, or NULL. */
struct journal_gap_count *count_message(struct mpi_fold *mpi, struct item *comm, enum journal_count_kind kind,
                                        int32_t peer, int32_t tag, int number, uint64_t time);
void count_lock(struct mpi_fold *mpi, struct item *window, int32_t target, enum journal_window_action action,
                uint64_t time);
/* Of a gap of the input. */
void count_merge(struct mpi_fold *mpi, const struct journal_gap_count *record);
void object_merge(struct mpi_fold *mpi, const struct journal_gap_object *record);

/* ---- sums.c: at the path of the present call, if that is dropped ---- */

/* Returns the amounts, or NULL. */
uint64_t *sum_message(struct mpi_fold *mpi, const struct item *comm, bool is_receive, int32_t peer, uint64_t bytes);
void route_make(struct mpi_fold *mpi, struct route *route, struct item *comm, bool is_receive, int32_t peer,
                int32_t tag, uint64_t bytes, uint64_t time);

static inline uint64_t size_class(bool is_receive, uint64_t bytes)
{
    return is_receive && bytes ? 64 - __builtin_clzll(bytes) : bytes > 0;
}

/* Both counts it and sums it. */
static inline void message_add(struct mpi_fold *mpi, struct item *comm, bool is_receive, int32_t peer, int32_t tag,
                               uint64_t bytes, uint64_t time)
{
    const struct fold *fold = mpi->fold;
    uint64_t key = (uint64_t)fold->call.path << 8 | is_receive << 7 | size_class(is_receive, bytes);
    uint64_t envelope = (uint64_t)(uint32_t)peer << 32 | (uint32_t)tag;
    struct route *route = &mpi->routes[(fold->call.path + 5U * peer + 11U * tag) % ROUTES];
    if (route->key != key || route->envelope != envelope || route->comm != comm ||
        mpi->routed_sums != fold->sums.slots || fold->phase != FOLD_SUMMING) {
        *route = (struct route){key, envelope, .comm = NULL};
        route_make(mpi, route, comm, is_receive, peer, tag, bytes, time);
        return;
    }
    route->count->count++;
    route->count->sum += route->hash;
    route->count->until = time;
    route->amounts[0]++;
    route->amounts[1 + is_receive] += bytes;
}

void sum_collective(struct mpi_fold *mpi, const struct item *comm, uint8_t operation, bool is_among_neighbours,
                    uint64_t sent, uint64_t received);
void sum_access(struct mpi_fold *mpi, enum journal_access_kind kind, uint64_t sent, uint64_t received);
void sum_file(struct mpi_fold *mpi, uint64_t name, uint8_t operation, uint64_t count, uint64_t bytes);

/* ---- calls.c ---- */

void result_take(struct mpi_fold *mpi, struct mpi_call *call, const struct journal_head *head);
/* After the results of a call that has returned. */
void call_finish(struct mpi_fold *mpi, struct mpi_call *call);

/* ---- requests.c ---- */

/* Takes over an item whose record is filled in. */
void request_add(struct mpi_fold *mpi, struct item *request);
/* Does what a call does, or what a gap of the input says that one did. The use's path must be 0 in the first case. */
void request_use(struct mpi_fold *mpi, const struct journal_gap_use *use);
/* A short cut for the usual completion, of a message that began in this gap. False if it is no such thing. */
bool request_complete_quickly(struct mpi_fold *mpi, uint64_t handle, uint32_t variable,
                              const struct journal_compact *status);
/* For a send that outlives the gap, which the finisher counts. Does nothing for other requests. */
void request_uncount(struct mpi_fold *mpi, const struct item *request);
