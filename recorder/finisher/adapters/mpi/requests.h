/*
 * The live requests of one process, by handle. MPI hands out one handle for all operations that are complete from
 * the start, so a handle leads to a queue. A call takes its requests out when it is entered, before MPI can give
 * their handles to another thread, and puts back those that it did not end.
 */
#pragma once

#include "recorder/finisher/adapters/mpi/transfer.h"

struct request {
    GList link;
    struct request_queue *queue;
    uint32_t variable;
    struct transfer transfer;
};

struct requests *requests_new(void);
void requests_free(struct requests *requests);

void requests_add(struct requests *requests, uint64_t handle, uint32_t variable, const struct transfer *transfer);
/* Prefers the request that was stored in `variable`, then the oldest. NULL if there is none. Free it or put it back. */
struct request *requests_take(struct requests *requests, uint64_t handle, uint32_t variable);
/* Applies a function to all that have not been taken. */
void requests_each(struct requests *requests, GFunc function, void *data);
/* Puts a request back as the oldest. */
void request_put_back(struct request *request);
/* Frees a request, or keeps its memory for the next one with its handle. */
void request_end(struct request *request);
