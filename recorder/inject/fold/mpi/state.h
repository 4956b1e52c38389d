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
    uint8_t split_operation; /* of a file's latest split access */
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
    struct item *last_object;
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

/* One that this thread has not made is known by its handle alone. */
struct item *object_find(struct mpi_fold *mpi, enum journal_object_kind kind, uint64_t handle);
/* The record's index is among the creations that are already counted. */
struct item *object_add(struct mpi_fold *mpi, const struct journal_gap_object *record);
/* Counts the creation, and adds the object. */
struct item *object_create(struct mpi_fold *mpi, struct journal_gap_object record);
void object_release(struct mpi_fold *mpi, struct item *object, uint64_t time);
void object_unreference(struct mpi_fold *mpi, struct item *object);
/* When a gap has been written. */
void object_forget_count(struct mpi_fold *mpi, struct item *object);

/* These do nothing outside gaps. `object` may be NULL for the kinds that have none. */
void count_add(struct mpi_fold *mpi, struct item *object, enum journal_count_kind kind, int32_t peer, uint64_t time);
void count_message(struct mpi_fold *mpi, struct item *comm, enum journal_count_kind kind, int32_t peer, int32_t tag,
                   uint64_t time);
void count_lock(struct mpi_fold *mpi, struct item *window, int32_t target, enum journal_window_action action,
                uint64_t time);
/* Of a gap of the input. */
void count_merge(struct mpi_fold *mpi, const struct journal_gap_count *record);
void object_merge(struct mpi_fold *mpi, const struct journal_gap_object *record);

/* ---- sums.c: at the path of the present call, if that is dropped ---- */

void sum_send(struct mpi_fold *mpi, const struct item *comm, int32_t peer, uint64_t bytes);
void sum_receive(struct mpi_fold *mpi, const struct item *comm, int32_t peer, uint64_t bytes);
void sum_collective(struct mpi_fold *mpi, const struct item *comm, uint8_t operation, bool is_among_neighbours,
                    uint64_t sent, uint64_t received);
void sum_access(struct mpi_fold *mpi, enum journal_access_kind kind, uint64_t sent, uint64_t received);
void sum_file(struct mpi_fold *mpi, uint64_t name, uint8_t operation, bool is_collective, uint64_t count,
              uint64_t bytes);

/* ---- calls.c ---- */

void result_take(struct mpi_fold *mpi, struct mpi_call *call, const struct journal_head *head);
/* After the results of a call that has succeeded. */
void call_finish(struct mpi_fold *mpi, const struct mpi_call *call);

/* ---- requests.c ---- */

/* Takes over an item whose record is filled in. */
void request_add(struct mpi_fold *mpi, struct item *request);
/* Does what a call does, or what a gap of the input says that one did. The use's path must be 0 in the first case. */
void request_use(struct mpi_fold *mpi, const struct journal_gap_use *use);
