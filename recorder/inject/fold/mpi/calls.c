/* What each kind of call does to the requests, objects, counts and sums. */
#include "recorder/format/io.h"
#include "recorder/inject/fold/mpi/state.h"

#include <string.h>

static struct item *call_comm(struct mpi_fold *mpi, const struct mpi_call *call)
{
    return object_find(mpi, JOURNAL_OBJECT_COMM, call->handle);
}

static uint8_t file_operation(const struct mpi_call *call)
{
    return call->detail == JOURNAL_FILE_READ ? JOURNAL_IO_READ : JOURNAL_IO_WRITE;
}

/* Returns false if the call has no request with that index. */
static bool call_use_request(struct mpi_fold *mpi, const struct mpi_call *call, size_t index,
                             struct journal_gap_use *use)
{
    if (index >= (mpi->handles.size - call->first_handle) / sizeof use->handle)
        return false;
    memcpy(&use->handle, mpi->handles.bytes + call->first_handle + index * sizeof use->handle, sizeof use->handle);
    use->variable = call->handle + index * call->stride;
    request_use(mpi, use);
    return true;
}

static void status_take(struct mpi_fold *mpi, struct mpi_call *call, uint32_t index, struct journal_gap_use *use)
{
    use->time = call->time;
    if (call->kind == JOURNAL_REQUESTS) {
        use->head.detail = JOURNAL_COMPLETE;
        call_use_request(mpi, call, index, use);
    } else if (call->kind == JOURNAL_RECEIVE && call->peer != JOURNAL_NO_PEER) {
        call->peer = use->peer;
        call->tag = use->tag;
        if (call->mode == JOURNAL_BLOCKING && mpi_in_gap(mpi))
            message_add(mpi, call_comm(mpi, call), true, use->peer, use->tag, use->bytes, call->time);
    } else if (call->kind == JOURNAL_MESSAGE) {
        use->head.detail = JOURNAL_USE_RECEIVE_MESSAGE;
        use->handle = call->handle;
        request_use(mpi, use);
    } else if (call->kind == JOURNAL_FILE) {
        call->sent = MIN(call->sent, use->bytes);
    }
}

static bool status_take_quickly(struct mpi_fold *mpi, const struct mpi_call *call, const struct journal_compact *status)
{
    size_t at = call->first_handle + status->head.detail * sizeof(uint64_t);
    if (call->kind != JOURNAL_REQUESTS || at >= mpi->handles.size)
        return false;
    uint64_t handle;
    memcpy(&handle, mpi->handles.bytes + at, sizeof handle);
    return request_complete_quickly(mpi, handle, call->handle + (uint64_t)status->head.detail * call->stride, status);
}

static uint8_t call_request_kind(const struct mpi_call *call)
{
    switch (call->kind) {
    case JOURNAL_SEND:
        return call->has_send ? JOURNAL_REQUEST_SEND : JOURNAL_REQUEST_SILENT;
    case JOURNAL_RECEIVE:
        if (call->is_exchange)
            return call->peer < 0 || call->tag == JOURNAL_ANY ? JOURNAL_REQUEST_SILENT : JOURNAL_REQUEST_EXCHANGE;
        return call->peer == JOURNAL_NO_PEER ? JOURNAL_REQUEST_SILENT : JOURNAL_REQUEST_RECEIVE;
    case JOURNAL_COLLECTIVE:
        return JOURNAL_REQUEST_COLLECTIVE;
    case JOURNAL_FILE:
        return JOURNAL_REQUEST_FILE;
    default:
        return JOURNAL_REQUEST_SILENT;
    }
}

/* It has the time of the return, since another thread may have had the handle until then. */
static inline void handle_take(struct mpi_fold *mpi, struct mpi_call *call, const struct journal_handle *created)
{
    if (call->kind == JOURNAL_MESSAGE) {
        request_use(mpi, &(struct journal_gap_use){{.detail = JOURNAL_USE_POST_MESSAGE},
                                                   created->variable,
                                                   mpi->fold->now,
                                                   call->handle,
                                                   .bytes = created->handle});
        return;
    }
    bool sends = call->kind == JOURNAL_SEND;
    struct item *request = item_new(mpi);
    request->request = (struct journal_gap_request){
        journal_head_make((enum journal_kind)JOURNAL_GAP_REQUEST, call_request_kind(call), sizeof request->request),
        created->variable,
        mpi->fold->now,
        created->handle,
        call->handle,
        call->sent,
        call->received,
        sends ? call->send_peer : call->peer,
        sends ? call->send_tag : call->tag,
        .mode = call->mode,
        .operation = call->kind == JOURNAL_FILE ? file_operation(call) : call->detail,
        .is_among_neighbours = call->kind == JOURNAL_COLLECTIVE && call->is_flagged,
        .is_collective = call->kind == JOURNAL_FILE && call->is_flagged};
    call->has_send &= !sends;
    request_add(mpi, request);
}

static void resource_take(struct mpi_fold *mpi, const struct mpi_call *call, uint64_t handle)
{
    bool is_file = call->kind == JOURNAL_FILE_OPEN;
    struct item *made = object_create(
        mpi, (struct journal_gap_object){{.detail = is_file ? JOURNAL_OBJECT_FILE : JOURNAL_OBJECT_WINDOW},
                                         .time = mpi->fold->now,
                                         .handle = handle,
                                         .parent = call->handle,
                                         .name = is_file ? call->sent : 0});
    count_add(mpi, made, is_file ? JOURNAL_COUNT_FILE_COLLECTIVES : JOURNAL_COUNT_WINDOW_COLLECTIVES, 0,
              mpi->fold->now);
    if (is_file)
        sum_file(mpi, call->sent, JOURNAL_IO_OPEN, 1, 0);
}

void result_take(struct mpi_fold *mpi, struct mpi_call *call, const struct journal_head *head)
{
    const struct journal_compact *compact = (const void *)head;
    const struct journal_status *status = (const void *)head;
    const struct journal_comm_new *comm = (const void *)head;
    switch (head->kind) {
    case JOURNAL_COMPACT_STATUS:
        if (status_take_quickly(mpi, call, compact))
            break;
        status_take(mpi, call, head->detail,
                    &(struct journal_gap_use){.bytes = compact->bytes, .peer = compact->peer, .tag = compact->tag});
        break;
    case JOURNAL_STATUS:
        status_take(mpi, call, status->index,
                    &(struct journal_gap_use){
                        .bytes = status->bytes, .peer = status->peer, .tag = status->tag, .outcome = head->detail});
        break;
    case JOURNAL_HANDLE:
        handle_take(mpi, call, (const void *)head);
        break;
    case JOURNAL_COMM_NEW:
        call->made = object_create(mpi, (struct journal_gap_object){{.detail = JOURNAL_OBJECT_COMM},
                                                                    .time = mpi->fold->now,
                                                                    .handle = comm->handle,
                                                                    .parent = comm->parent,
                                                                    .group = comm->group,
                                                                    .remote_group = comm->remote_group,
                                                                    .tag = comm->tag});
        break;
    case JOURNAL_SOURCES:
        if (call->made)
            call->made->made.sources = ((const struct journal_sources *)head)->group;
        break;
    case JOURNAL_RESOURCE:
        resource_take(mpi, call, ((const struct journal_object *)head)->handle);
        break;
    default:
        break;
    }
}

static void collective_finish(struct mpi_fold *mpi, const struct mpi_call *call)
{
    struct item *comm = call->handle == JOURNAL_COMM_NONE ? call->made : call_comm(mpi, call);
    if (!comm)
        return;
    count_add(mpi, comm, JOURNAL_COUNT_COLLECTIVES, 0, call->made ? mpi->fold->now : call->time);
    sum_collective(mpi, comm, call->detail, call->is_flagged, call->sent, call->received);
}

static void window_finish(struct mpi_fold *mpi, const struct mpi_call *call)
{
    if (call->detail == JOURNAL_WINDOW_CREATE || call->peer == JOURNAL_NO_PEER)
        return;
    struct item *window = object_find(mpi, JOURNAL_OBJECT_WINDOW, call->handle);
    switch (call->detail) {
    case JOURNAL_WINDOW_FREE:
        count_add(mpi, window, JOURNAL_COUNT_WINDOW_COLLECTIVES, 0, call->time);
        object_release(mpi, window, call->time);
        break;
    case JOURNAL_WINDOW_FENCE:
        count_add(mpi, window, JOURNAL_COUNT_FENCES, 0, call->time);
        break;
    case JOURNAL_WINDOW_POST:
    case JOURNAL_WINDOW_START:
        for (size_t at = call->first_handle; at < mpi->handles.size; at += sizeof(int32_t))
            count_add(mpi, window, call->detail == JOURNAL_WINDOW_POST ? JOURNAL_COUNT_POSTS : JOURNAL_COUNT_STARTS,
                      *(const int32_t *)(mpi->handles.bytes + at), call->time);
        break;
    case JOURNAL_WINDOW_LOCK_EXCLUSIVE:
    case JOURNAL_WINDOW_LOCK_SHARED:
    case JOURNAL_WINDOW_UNLOCK:
        count_lock(mpi, window, call->peer, call->detail, call->time);
        break;
    default:
        break;
    }
}

static void file_finish(struct mpi_fold *mpi, struct mpi_call *call)
{
    struct item *file = object_find(mpi, JOURNAL_OBJECT_FILE, call->handle);
    if (call->detail == JOURNAL_FILE_CLOSE) {
        sum_file(mpi, file->made.name, JOURNAL_IO_CLOSE, 1, 0);
        count_add(mpi, file, JOURNAL_COUNT_FILE_COLLECTIVES, 0, call->time);
        object_release(mpi, file, call->time);
    } else if (call->detail == JOURNAL_FILE_END_SPLIT) {
        request_use(mpi, &(struct journal_gap_use){
                             {.detail = JOURNAL_COMPLETE}, .time = call->time, call->handle, .peer = JOURNAL_NO_PEER});
    } else if (call->detail == JOURNAL_FILE_MANAGE) {
        sum_file(mpi, 0, JOURNAL_IO_OTHER, 1, 0);
    } else {
        sum_file(mpi, file->made.name, file_operation(call), 1, call->sent);
        if (call->is_flagged && call->mode == JOURNAL_BLOCKING)
            count_add(mpi, file, JOURNAL_COUNT_FILE_COLLECTIVES, 0, call->time);
        /* A split access is a request with the file's handle. */
        if (call->mode == JOURNAL_SPLIT)
            handle_take(mpi, call, &(struct journal_handle){.handle = call->handle});
    }
}

void call_finish(struct mpi_fold *mpi, struct mpi_call *call)
{
    if (mpi->fold->call.has_failed) {
        if (call->kind == JOURNAL_FILE || call->kind == JOURNAL_FILE_OPEN)
            sum_file(mpi, 0, JOURNAL_IO_OTHER, 1, 0);
        return;
    }
    if (call->has_send && mpi_in_gap(mpi))
        message_add(mpi, call_comm(mpi, call), false, call->send_peer, call->send_tag, call->sent, call->time);
    if (call->kind == JOURNAL_REQUESTS && call->detail != JOURNAL_COMPLETE && call->detail != JOURNAL_INSPECT) {
        struct journal_gap_use use = {{.detail = call->detail}, .time = call->time};
        for (size_t index = 0; call_use_request(mpi, call, index, &use);)
            index++;
    } else if (call->kind == JOURNAL_COLLECTIVE && call->mode == JOURNAL_BLOCKING && mpi_in_gap(mpi)) {
        collective_finish(mpi, call);
    } else if (call->kind == JOURNAL_COMM_FREE) {
        object_release(mpi, call_comm(mpi, call), call->time);
    } else if (call->kind == JOURNAL_WINDOW) {
        window_finish(mpi, call);
    } else if (call->kind == JOURNAL_ACCESS && call->peer >= 0) {
        sum_access(mpi, call->detail, call->sent, call->received);
    } else if (call->kind == JOURNAL_FILE) {
        file_finish(mpi, call);
    }
}
