/*
 * The live requests of one process, by handle. MPI hands out one handle for all operations that are complete from
 * the start, so a handle leads to a queue. A call takes its requests out when it is entered, before MPI can give
 * their handles to another thread, and puts back those that it did not end.
 */
#pragma once

#include "recorder/finisher/transfer.h"

struct request {
    GList link;
    GQueue *queue;
    uint32_t variable;
    struct transfer transfer;
};

/* Free it with g_hash_table_unref. */
GHashTable *requests_new(void);
void requests_add(GHashTable *requests, uint64_t handle, uint32_t variable, const struct transfer *transfer);
/* Prefers the request that was stored in `variable`, then the oldest. NULL if there is none. Free it or put it back. */
struct request *requests_take(GHashTable *requests, uint64_t handle, uint32_t variable);
/* Puts a request back as the oldest. */
void request_put_back(struct request *request);
