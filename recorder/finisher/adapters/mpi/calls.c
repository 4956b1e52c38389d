#include "recorder/finisher/adapters/mpi/calls.h"

OTF2_CommRef mpi_call_find_comm(const struct mpi_call *call, struct mpi_state *state, uint64_t handle)
{
    OTF2_CommRef comm = comm_handles_find(&state->comms, handle);
    state->rank->losses[LOSS_UNKNOWN_COMM] += comm == OTF2_UNDEFINED_COMM && !call->fruitless;
    return comm;
}

void mpi_call_await_members(const struct mpi_call *call, struct mpi_state *state, struct location *location,
                            OTF2_CommRef comm)
{
    if (call->stuck && comm != OTF2_UNDEFINED_COMM)
        transfer_write_pending(&(struct transfer){.kind = REQUEST_COLLECTIVE, .comm = comm}, &state->transfers,
                               location);
}

static bool call_has_subject(const struct mpi_call *call, enum journal_kind kind)
{
    return call->subject && call->subject->kind == kind;
}

static void call_describe_message(struct mpi_call *call, struct mpi_state *state, enum request_kind kind, uint64_t comm,
                                  int32_t peer, int32_t tag)
{
    call->transfer = (struct transfer){.persistent = call->mode == JOURNAL_PERSISTENT,
                                       .comm = mpi_call_find_comm(call, state, comm),
                                       .peer = peer,
                                       .tag = tag};
    if (call->transfer.comm != OTF2_UNDEFINED_COMM && peer != JOURNAL_NO_PEER)
        call->transfer.kind = kind;
}

/* A blocking send that was cut off counts, as its message may have arrived. */
static void call_take_send(struct mpi_call *call, struct mpi_state *state, struct location *location,
                           const struct journal_send *send)
{
    call->mode = send->head.detail;
    call_describe_message(call, state, REQUEST_SEND, send->comm, send->peer, send->tag);
    call->transfer.bytes = send->bytes;
    if (call->mode == JOURNAL_IMMEDIATE) {
        transfer_start(&call->transfer, &state->transfers, location);
    } else if (call->mode == JOURNAL_BLOCKING && call->transfer.kind == REQUEST_SEND) {
        OTF2_EvtWriter_MpiSend(location->writer, NULL, location->time, send->peer, call->transfer.comm, send->tag,
                               send->bytes);
        if (call->stuck)
            transfer_write_pending(&call->transfer, &state->transfers, location);
    }
}

static void call_take_receive(struct mpi_call *call, struct mpi_state *state, struct location *location,
                              const struct journal_receive *receive)
{
    call->mode = receive->head.detail;
    struct transfer send = call->transfer;
    call_describe_message(call, state, REQUEST_RECEIVE, receive->comm, receive->peer, receive->tag);
    if (call_has_subject(call, JOURNAL_EXCHANGE))
        transfer_make_exchange(&call->transfer, &send, ((const struct journal_exchange *)call->subject)->capacity);
    if (call->first_result && (call->mode == JOURNAL_IMMEDIATE || call->mode == JOURNAL_MATCHED_PROBE))
        transfer_start(&call->transfer, &state->transfers, location);
    else if (call->stuck && call->mode != JOURNAL_IMMEDIATE && call->mode != JOURNAL_PERSISTENT)
        transfer_write_pending(&call->transfer, &state->transfers, location);
}

static void call_take_message(struct mpi_call *call, struct mpi_state *state, struct location *location,
                              const struct journal_object *message)
{
    g_autofree struct request *probed = requests_take(state->messages, message->handle, 0);
    call->mode = message->head.detail;
    if (probed)
        call->transfer = probed->transfer;
    if (call->stuck && call->mode == JOURNAL_BLOCKING)
        transfer_write_pending(&call->transfer, &state->transfers, location);
}

static void call_take_requests(struct mpi_call *call, struct mpi_state *state, struct location *location,
                               const struct journal_requests *record)
{
    call->use = record->head.detail;
    size_t count = (record_size(&record->head) - sizeof *record) / sizeof *record->handles;
    for (size_t i = 0; i < count; i++) {
        struct request *request =
            requests_take(state->requests, record->handles[i], record->variable + i * record->stride);
        g_ptr_array_add(call->taken, request);
        if (request && call->use == JOURNAL_START) {
            request_end_unseen(state, location, &request->transfer);
            transfer_start(&request->transfer, &state->transfers, location);
        } else if (request && call->use == JOURNAL_CANCEL)
            request->transfer.cancelling = true;
        else if (request && call->stuck && call->use != JOURNAL_FREE && request->transfer.active)
            transfer_write_pending(&request->transfer, &state->transfers, location);
    }
    /* Another thread may be about to wait for a request that this one cancels. */
    if (call->use == JOURNAL_CANCEL && count == 1 && call->taken->pdata[0])
        request_put_back(g_steal_pointer(&call->taken->pdata[0]));
}

void mpi_call_take_argument(struct mpi_call *call, struct mpi_state *state, struct location *location,
                            const struct journal_head *head)
{
    if (call->ending == CALL_FAILS)
        return;
    const void *record = head;
    switch (head->kind) {
    case JOURNAL_SEND:
        call_take_send(call, state, location, record);
        break;
    case JOURNAL_RECEIVE:
        call_take_receive(call, state, location, record);
        break;
    case JOURNAL_MESSAGE:
        call_take_message(call, state, location, record);
        break;
    case JOURNAL_REQUESTS:
        call_take_requests(call, state, location, record);
        break;
    case JOURNAL_COLLECTIVE:
        collective_begin(call, state, location, record);
        break;
    case JOURNAL_COMM_FREE:
        call->subject = head;
        call->comm = comm_handles_find(&state->comms, ((const struct journal_object *)record)->handle);
        break;
    case JOURNAL_EXCHANGE:
        call->subject = head;
        break;
    case JOURNAL_MANNER:
        call->mode = head->detail;
        call->among_neighbours = ((const struct journal_manner *)record)->among_neighbours;
        break;
    case JOURNAL_FINALIZE:
        mpi_call_await_members(call, state, location,
                               comm_handles_find(&state->comms, ((const struct journal_object *)record)->handle));
        break;
    case JOURNAL_RANKS:
        window_take_ranks(call, record);
        break;
    case JOURNAL_WINDOW:
        window_call_begin(call, state, location, record);
        break;
    case JOURNAL_ACCESS:
        window_access(call, state, location, record);
        break;
    case JOURNAL_FILE:
        file_call_begin(call, state, location, record);
        break;
    case JOURNAL_FILE_OPEN:
        file_open_begin(call, state, location, record);
        break;
    default:
        break;
    }
}

static void call_end_transfer(struct mpi_call *call, struct mpi_state *state, struct location *location,
                              const struct journal_status *status)
{
    struct transfer *transfer = &call->transfer;
    if (transfer->kind == REQUEST_RECEIVE && journal_mode_is_probe(call->mode)) {
        transfer->peer = status->peer;
        transfer->tag = status->tag;
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_PEER, status->peer);
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_TAG, status->tag);
        OTF2_AttributeList_AddCommRef(location->attributes, ATTRIBUTE_COMM, transfer->comm);
    } else if (transfer->active) {
        transfer_complete(transfer, &state->transfers, location, status);
    } else if (transfer->kind == REQUEST_RECEIVE) {
        OTF2_EvtWriter_MpiRecv(location->writer, NULL, location->time, status->peer, transfer->comm, status->tag,
                               status->bytes);
    }
}

static void call_end_request(struct mpi_call *call, struct mpi_state *state, struct location *location,
                             const struct journal_status *status)
{
    struct request *request = status->index < call->taken->len ? call->taken->pdata[status->index] : NULL;
    if (!request)
        return;
    transfer_complete(&request->transfer, &state->transfers, location, status);
    if (!request->transfer.persistent)
        request_end(g_steal_pointer(&call->taken->pdata[status->index]));
}

void mpi_call_take_result(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_head *head)
{
    const void *record = head;
    if (head->kind == JOURNAL_STATUS && call->taken->len > 0) {
        call_end_request(call, state, location, record);
    } else if (head->kind == JOURNAL_STATUS) {
        call_end_transfer(call, state, location, record);
    } else if (head->kind == JOURNAL_HANDLE) {
        const struct journal_handle *created = record;
        request_add(state, location, call->mode == JOURNAL_MATCHED_PROBE ? state->messages : state->requests,
                    created->handle, created->variable, &call->transfer);
    } else if (head->kind == JOURNAL_COMM_NEW) {
        collective_take_comm(call, state, location, record);
    } else if (head->kind == JOURNAL_SOURCES) {
        collective_take_sources(call, state, record);
    } else if (head->kind == JOURNAL_RESOURCE && call_has_subject(call, JOURNAL_WINDOW)) {
        window_create(call, state, location, ((const struct journal_object *)record)->handle);
    } else if (head->kind == JOURNAL_RESOURCE && call_has_subject(call, JOURNAL_FILE_OPEN)) {
        file_create(call, state, location, ((const struct journal_object *)record)->handle);
    }
}

void request_discard(struct request *request, struct mpi_state *state, struct location *location)
{
    const struct transfer *transfer = &request->transfer;
    if (transfer->send_id)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, transfer->send_id);
    if (transfer->active && transfer->kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, transfer->id);
    else if (transfer->active && transfer->kind == REQUEST_RECEIVE && !transfer->cancelling)
        state->rank->losses[LOSS_FREED_RECEIVE]++;
    g_free(request);
}

void mpi_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location)
{
    while (call->taken->len > 0) {
        struct request *request = call->taken->pdata[--call->taken->len];
        if (request && call->use == JOURNAL_FREE)
            request_discard(request, state, location);
        else if (request)
            request_put_back(request);
    }
    if (call->epoch_group)
        g_array_unref(call->epoch_group);

    if (call_has_subject(call, JOURNAL_COMM_FREE))
        comm_handles_release(&state->comms, ((const struct journal_object *)call->subject)->handle, call->comm);
    else if (call_has_subject(call, JOURNAL_COLLECTIVE))
        collective_end(call, state, location);
    else if (call_has_subject(call, JOURNAL_WINDOW))
        window_call_end(call, state, location);
    else if (call_has_subject(call, JOURNAL_FILE))
        OTF2_EvtWriter_IoDestroyHandle(location->writer, NULL, location->time, call->transfer.resource);
}
