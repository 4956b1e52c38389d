/* Policy for messages and requests. Handles are journalled as they are; the finisher follows their lives. */
#pragma once

#include "recorder/inject/adapters/mpi/call.h"

#include <errno.h>
#include <stdlib.h>

enum { STATUSES_ON_STACK = 64, REQUESTS_PER_RECORD = 256 };

/* Stands in for MPI_STATUSES_IGNORE. */
struct spare_statuses {
    MPI_Status *allocated;
    MPI_Status on_stack[STATUSES_ON_STACK];
};

static inline void send_note(struct journal *journal, enum journal_mode mode, MPI_Count count, MPI_Datatype type,
                             int dest, int tag, MPI_Comm comm)
{
    uint64_t bytes = bytes_count(count, type);
    uint64_t handle = comm_encode(comm);
    if (handle == journal->compact_comm && bytes <= UINT32_MAX)
        JOURNAL_APPEND(journal, journal_compact, JOURNAL_COMPACT_SEND, mode, .peer = peer_encode(dest), .tag = tag,
                       .bytes = bytes);
    else
        JOURNAL_APPEND(journal, journal_send, JOURNAL_SEND, mode, .peer = peer_encode(dest), .tag = tag, .comm = handle,
                       .bytes = bytes);
    journal->compact_comm = handle;
}

static inline void receive_note(struct journal *journal, enum journal_mode mode, int source, int tag, MPI_Comm comm)
{
    uint64_t handle = comm_encode(comm);
    int32_t wanted = tag == MPI_ANY_TAG ? JOURNAL_ANY : tag;
    if (handle == journal->compact_comm)
        JOURNAL_APPEND(journal, journal_compact, JOURNAL_COMPACT_RECEIVE, mode, .peer = peer_encode(source),
                       .tag = wanted);
    else
        JOURNAL_APPEND(journal, journal_receive, JOURNAL_RECEIVE, mode, .peer = peer_encode(source), .tag = wanted,
                       .comm = handle);
    if (!journal_mode_is_probe(mode))
        journal->compact_comm = handle;
}

static inline void exchange_note(struct journal *journal, MPI_Count count, MPI_Datatype type)
{
    uint64_t capacity = bytes_count(count, type);
    JOURNAL_APPEND(journal, journal_exchange, JOURNAL_EXCHANGE, 0, .capacity = capacity);
}

static inline void message_note(struct journal *journal, enum journal_mode mode, const MPI_Message *message)
{
    JOURNAL_APPEND(journal, journal_object, JOURNAL_MESSAGE, mode, .handle = message ? HANDLE_ENCODE(*message) : 0);
}

static inline void handle_note(struct journal *journal, uint64_t handle, const void *variable)
{
    JOURNAL_APPEND(journal, journal_handle, JOURNAL_HANDLE, 0, .variable = (uintptr_t)variable, .handle = handle);
}

static inline void requests_note(struct journal *journal, enum journal_request_use use, int count,
                                 const MPI_Request *requests)
{
    while (requests && count > 0) {
        int part = count < REQUESTS_PER_RECORD ? count : REQUESTS_PER_RECORD;
        size_t size = sizeof(struct journal_requests) + part * sizeof(uint64_t);
        struct journal_requests *record = journal_reserve(journal, size);
        record->head = journal_head_make(JOURNAL_REQUESTS, use, size);
        record->stride = sizeof *requests;
        record->variable = (uintptr_t)requests;
        for (int i = 0; i < part; i++)
            record->handles[i] = HANDLE_ENCODE(requests[i]);
        journal_commit(journal, size);
        requests += part;
        count -= part;
    }
}

static inline void status_append(struct journal *journal, enum journal_outcome outcome, int index,
                                 const MPI_Status *status)
{
    uint64_t bytes = abi_status_bytes(status);
    int32_t peer = peer_encode(status->MPI_SOURCE);
    if (outcome == JOURNAL_DONE && (unsigned)index <= UINT8_MAX && bytes <= UINT32_MAX)
        JOURNAL_APPEND(journal, journal_compact, JOURNAL_COMPACT_STATUS, index, .peer = peer, .tag = status->MPI_TAG,
                       .bytes = bytes);
    else
        JOURNAL_APPEND(journal, journal_status, JOURNAL_STATUS, outcome, .index = index, .peer = peer,
                       .tag = status->MPI_TAG, .bytes = bytes);
}

/* The status of a blocking receive or of a probe. These cannot be cancelled, and MPI may leave that field unset. */
static inline void status_note(struct journal *journal, const MPI_Status *status)
{
    status_append(journal, JOURNAL_DONE, 0, status);
}

static inline void completion_note(struct journal *journal, int index, const MPI_Status *status)
{
    if (index != MPI_UNDEFINED)
        status_append(journal, abi_status_is_cancelled(status) ? JOURNAL_CANCELLED : JOURNAL_DONE, index, status);
}

/* Without `indices`, the statuses are those of all requests. Their error fields are set only if the call failed. */
static inline void completions_note(struct journal *journal, int error, int count, const int *indices,
                                    const MPI_Status *statuses)
{
    if (statuses == MPI_STATUSES_IGNORE || count == MPI_UNDEFINED)
        return;
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        if (error == MPI_SUCCESS || error_spares_message(statuses[i].MPI_ERROR))
            completion_note(journal, index, &statuses[i]);
        else if (!error_has_class(statuses[i].MPI_ERROR, MPI_ERR_PENDING))
            status_append(journal, JOURNAL_BROKEN, index, &statuses[i]);
    }
}

static inline MPI_Status *statuses_provide(struct spare_statuses *spare, int count, MPI_Status *statuses)
{
    spare->allocated = NULL;
    if (statuses != MPI_STATUSES_IGNORE)
        return statuses;
    if (count <= STATUSES_ON_STACK)
        return spare->on_stack;

    int saved_errno = errno;
    spare->allocated = malloc(count * sizeof *statuses);
    errno = saved_errno;
    if (spare->allocated)
        return spare->allocated;
    core.stop("allocate statuses", ENOMEM);
    return statuses;
}

static inline void statuses_release(struct spare_statuses *spare)
{
    if (spare->allocated)
        free(spare->allocated);
}
