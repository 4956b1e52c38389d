#include "recorder/finisher/convert_mpi.h"

void mpi_state_init(struct mpi_state *state, const struct process *process, struct comms *comms)
{
    *state = (struct mpi_state){.process = process, .requests = requests_new(), .messages = requests_new()};
    comm_handles_init(&state->comms, comms);
}

void mpi_state_clear(struct mpi_state *state)
{
    comm_handles_clear(&state->comms);
    g_hash_table_unref(state->requests);
    g_hash_table_unref(state->messages);
}

void mpi_call_begin(struct mpi_call *call, enum call_ending ending, const struct journal_head *first_result)
{
    *call = (struct mpi_call){.taken = call->taken, .ending = ending, .first_result = first_result};
}

static bool call_creates_known_comm(const struct mpi_call *call)
{
    const struct journal_head *result = call->first_result;
    return result && result->kind == JOURNAL_COMM_NEW && ((const struct journal_comm_new *)result)->group != 0;
}

static struct transfer transfer_describe(struct mpi_state *state, enum request_kind kind, enum journal_mode mode,
                                         uint64_t comm, int32_t peer)
{
    struct transfer transfer = {
        .persistent = mode == JOURNAL_PERSISTENT, .comm = comm_handles_find(&state->comms, comm), .peer = peer};
    if (transfer.comm == OTF2_UNDEFINED_COMM)
        state->unknown_comm_count++;
    else if (peer != JOURNAL_NO_PEER)
        transfer.kind = kind;
    return transfer;
}

static void transfer_start(struct transfer *transfer, struct mpi_state *state, struct location *location)
{
    transfer->active = true;
    transfer->cancelling = false;
    transfer->id = ++state->last_request_id;
    if (transfer->kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiIsend(location->writer, NULL, location->time, transfer->peer, transfer->comm, transfer->tag,
                                transfer->bytes, transfer->id);
    else if (transfer->kind == REQUEST_RECEIVE)
        OTF2_EvtWriter_MpiIrecvRequest(location->writer, NULL, location->time, transfer->id);
}

static void transfer_complete(struct transfer *transfer, struct location *location, const struct journal_status *status)
{
    bool visible = transfer->active && transfer->kind != REQUEST_SILENT;
    transfer->active = false;
    if (!visible || status->head.detail == JOURNAL_BROKEN)
        return;
    if (status->head.detail == JOURNAL_CANCELLED)
        OTF2_EvtWriter_MpiRequestCancelled(location->writer, NULL, location->time, transfer->id);
    else if (transfer->kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, transfer->id);
    else
        OTF2_EvtWriter_MpiIrecv(location->writer, NULL, location->time, status->peer, transfer->comm, status->tag,
                                status->bytes, transfer->id);
}

/* A blocking send that was cut off counts, as its message may have arrived. */
static void call_take_send(struct mpi_call *call, struct mpi_state *state, struct location *location,
                           const struct journal_send *send)
{
    call->mode = send->head.detail;
    call->transfer = transfer_describe(state, REQUEST_SEND, call->mode, send->comm, send->peer);
    call->transfer.tag = send->tag;
    call->transfer.bytes = send->bytes;
    if (call->mode == JOURNAL_IMMEDIATE)
        transfer_start(&call->transfer, state, location);
    else if (call->mode == JOURNAL_BLOCKING && call->transfer.kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiSend(location->writer, NULL, location->time, send->peer, call->transfer.comm, send->tag,
                               send->bytes);
}

static void call_take_receive(struct mpi_call *call, struct mpi_state *state, struct location *location,
                              const struct journal_receive *receive)
{
    if (!call->first_result)
        return;
    call->receives = true;
    call->mode = receive->head.detail;
    call->transfer = transfer_describe(state, REQUEST_RECEIVE, call->mode, receive->comm, receive->peer);
    if (call->mode == JOURNAL_IMMEDIATE || call->mode == JOURNAL_MATCHED_PROBE)
        transfer_start(&call->transfer, state, location);
}

static void call_take_message(struct mpi_call *call, struct mpi_state *state, const struct journal_object *message)
{
    g_autofree struct request *probed = requests_take(state->messages, message->handle, 0);
    call->receives = true;
    call->mode = message->head.detail;
    if (probed)
        call->transfer = probed->transfer;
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
        if (request && call->use == JOURNAL_START)
            transfer_start(&request->transfer, state, location);
        else if (request && call->use == JOURNAL_CANCEL)
            request->transfer.cancelling = true;
    }
    /* Another thread may be about to wait for a request that this one cancels. */
    if (call->use == JOURNAL_CANCEL && count == 1 && call->taken->pdata[0])
        request_put_back(g_steal_pointer(&call->taken->pdata[0]));
}

static void call_take_collective(struct mpi_call *call, struct mpi_state *state, struct location *location,
                                 const struct journal_collective *collective)
{
    if (call->ending == CALL_IS_CUT_OFF)
        return;
    if (collective->comm == JOURNAL_COMM_NONE) {
        if (!call_creates_known_comm(call))
            return;
    } else if ((call->comm = comm_handles_find(&state->comms, collective->comm)) == OTF2_UNDEFINED_COMM) {
        state->unknown_comm_count++;
        return;
    }
    call->collective = collective;
    OTF2_EvtWriter_MpiCollectiveBegin(location->writer, NULL, location->time);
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
        call_take_message(call, state, record);
        break;
    case JOURNAL_REQUESTS:
        call_take_requests(call, state, location, record);
        break;
    case JOURNAL_COLLECTIVE:
        call_take_collective(call, state, location, record);
        break;
    case JOURNAL_COMM_FREE:
        call->freed_handle = ((const struct journal_object *)record)->handle;
        call->comm = comm_handles_find(&state->comms, call->freed_handle);
        break;
    default:
        break;
    }
}

static void call_end_receive(struct mpi_call *call, struct location *location, const struct journal_status *status)
{
    if (call->transfer.kind != REQUEST_RECEIVE)
        return;
    if (call->mode == JOURNAL_PROBE || call->mode == JOURNAL_MATCHED_PROBE) {
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_PEER, status->peer);
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_TAG, status->tag);
        OTF2_AttributeList_AddCommRef(location->attributes, ATTRIBUTE_COMM, call->transfer.comm);
    } else if (call->transfer.active) {
        transfer_complete(&call->transfer, location, status);
    } else {
        OTF2_EvtWriter_MpiRecv(location->writer, NULL, location->time, status->peer, call->transfer.comm, status->tag,
                               status->bytes);
    }
}

static void call_end_request(struct mpi_call *call, struct location *location, const struct journal_status *status)
{
    struct request *request = status->index < call->taken->len ? call->taken->pdata[status->index] : NULL;
    if (!request)
        return;
    transfer_complete(&request->transfer, location, status);
    if (!request->transfer.persistent)
        g_clear_pointer(&call->taken->pdata[status->index], g_free);
}

void mpi_call_take_result(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_head *head)
{
    const void *record = head;
    if (head->kind == JOURNAL_STATUS && call->receives) {
        call_end_receive(call, location, record);
    } else if (head->kind == JOURNAL_STATUS) {
        call_end_request(call, location, record);
    } else if (head->kind == JOURNAL_HANDLE) {
        const struct journal_handle *created = record;
        requests_add(call->mode == JOURNAL_MATCHED_PROBE ? state->messages : state->requests, created->handle,
                     created->variable, &call->transfer);
    } else if (head->kind == JOURNAL_COMM_NEW) {
        const struct journal_comm_new *created = record;
        const GPtrArray *groups = state->process->groups;
        OTF2_CommRef comm = comm_handles_create(
            &state->comms, created, created->group - 1 < groups->len ? groups->pdata[created->group - 1] : NULL);
        if (call->collective && call->collective->comm == JOURNAL_COMM_NONE)
            call->comm = comm;
    }
}

static void request_discard(struct request *request, struct mpi_state *state, struct location *location)
{
    const struct transfer *transfer = &request->transfer;
    if (transfer->active && transfer->kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, transfer->id);
    else if (transfer->active && transfer->kind == REQUEST_RECEIVE && !transfer->cancelling)
        state->freed_receive_count++;
    g_free(request);
}

void mpi_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location)
{
    while (call->taken->len > 0) {
        struct request *request = g_ptr_array_steal_index_fast(call->taken, call->taken->len - 1);
        if (request && call->use == JOURNAL_FREE)
            request_discard(request, state, location);
        else if (request)
            request_put_back(request);
    }
    if (call->freed_handle)
        comm_handles_release(&state->comms, call->freed_handle, call->comm);

    const struct journal_collective *collective = call->collective;
    if (collective && call->comm != OTF2_UNDEFINED_COMM)
        OTF2_EvtWriter_MpiCollectiveEnd(location->writer, NULL, location->time, collective->head.detail, call->comm,
                                        collective->root, collective->sent, collective->received);
}
