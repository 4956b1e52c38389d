/*
 * What a gap keeps of MPI for the matching. The requests that reach out of it get their usual records, at its start and
 * outside any call, and its counts become parameter records.
 */
#include "recorder/finisher/adapters/mpi/gaps.h"

#include "recorder/format/io.h"

/* The values of tracerec::counted in a tracerec::gap_count. */
enum { COUNTED_SENDS, COUNTED_RECEIVES, COUNTED_COLLECTIVES, COUNTED_FENCES, COUNTED_ARRIVALS, COUNTED_POSTS };

static uint64_t table_get(GHashTable *table, uint64_t key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, GSIZE_TO_POINTER(key)));
}

struct creation mpi_creation(const struct mpi_state *state, uint64_t time, uint64_t handle)
{
    return (struct creation){time, state->rank->number, .is_confused = time < table_get(state->counted_until, handle)};
}

/* ---- Counts ---- */

static void count_write(struct location *location, uint8_t counted, uint64_t count)
{
    OTF2_AttributeList_AddUint8(location->attributes, ATTRIBUTE_COUNTED, counted);
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, location->attributes, location->time, PARAMETER_GAP_COUNT,
                                        count);
}

/* From here on no message of this process can be matched. */
static void starts_lose(struct mpi_state *state, struct location *location, uint64_t count)
{
    state->rank->losses[LOSS_UNKNOWN_START] += count;
    count_write(location, COUNTED_SENDS, 0);
    count_write(location, COUNTED_RECEIVES, 0);
    count_write(location, COUNTED_COLLECTIVES, 0);
}

static void comm_take_count(struct mpi_state *state, struct thread *thread, const struct journal_gap_count *count)
{
    struct location *location = &thread->location;
    enum journal_count_kind kind = count->head.detail;
    OTF2_CommRef comm = comm_handles_find_latest(&state->comms, count->handle);
    if (comm == OTF2_UNDEFINED_COMM) {
        state->rank->losses[LOSS_UNKNOWN_COMM] += count->count;
        return;
    }
    OTF2_AttributeList_AddCommRef(location->attributes, ATTRIBUTE_COMM, comm);
    if (kind <= JOURNAL_COUNT_RECEIVES && count->peer != JOURNAL_ANY) {
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_PEER, count->peer);
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_TAG, count->tag);
        OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_TAG_SUM, count->sum);
    } else if (kind == JOURNAL_COUNT_COLLECTIVES) {
        transfers_count_collectives(&state->transfers, comm, count->count);
        state->collectives_until = MAX(state->collectives_until, converter_time(thread->converter, count->until));
    }
    count_write(location, kind == JOURNAL_COUNT_ARRIVALS ? COUNTED_ARRIVALS : kind, count->count);
}

static void creations_omit(struct mpi_state *state, struct thread *thread, const struct journal_gap_count *count)
{
    struct creation creation = {converter_time(thread->converter, count->time), .omitted = count->count,
                                .until = converter_time(thread->converter, count->until)};
    if (creation.omitted == 0)
        return;
    if (count->head.detail == JOURNAL_COUNT_CREATIONS)
        comm_create(state, &(struct journal_comm_new){.group = count->peer, count->tag, count->sum, count->handle},
                    creation);
    else
        resource_create(&state->resource_counts,
                        count->head.detail == JOURNAL_COUNT_FILES ? RESOURCE_FILE : RESOURCE_WINDOW,
                        comm_handles_find(&state->comms, count->handle), creation, "");
}

static void window_take_count(struct mpi_state *state, struct location *location, const struct journal_gap_count *count)
{
    enum journal_count_kind kind = count->head.detail;
    OTF2_RmaWinRef window = window_cross_gap(state, location, count);
    if (window == OTF2_UNDEFINED_RMA_WIN || kind > JOURNAL_COUNT_STARTS)
        return;
    OTF2_AttributeList_AddRmaWinRef(location->attributes, ATTRIBUTE_WINDOW, window);
    if (kind >= JOURNAL_COUNT_POSTS)
        OTF2_AttributeList_AddUint32(location->attributes, ATTRIBUTE_PEER, count->peer);
    count_write(location,
                kind >= JOURNAL_COUNT_POSTS    ? COUNTED_POSTS + (kind - JOURNAL_COUNT_POSTS)
                : kind == JOURNAL_COUNT_FENCES ? COUNTED_FENCES
                                               : COUNTED_COLLECTIVES,
                count->count);
}

static void count_take(struct mpi_state *state, struct thread *thread, const struct journal_gap_count *count)
{
    struct location *location = &thread->location;
    enum journal_count_kind kind = count->head.detail;
    bool is_release = kind == JOURNAL_COUNT_RELEASE;
    uint64_t until = converter_time(thread->converter, count->until);
    if (kind < JOURNAL_COUNT_RELEASE && until > table_get(state->counted_until, count->handle))
        g_hash_table_insert(state->counted_until, GSIZE_TO_POINTER(count->handle), GSIZE_TO_POINTER(until));

    if (kind <= JOURNAL_COUNT_ARRIVALS) {
        comm_take_count(state, thread, count);
    } else if (kind <= JOURNAL_COUNT_FILES) {
        creations_omit(state, thread, count);
    } else if (kind <= JOURNAL_COUNT_UNLOCK || (is_release && count->tag == JOURNAL_OBJECT_WINDOW)) {
        window_take_count(state, location, count);
    } else if (kind == JOURNAL_COUNT_FILE_COLLECTIVES) {
        OTF2_IoHandleRef file = file_find(state, count->handle);
        if (file != OTF2_UNDEFINED_IO_HANDLE) {
            OTF2_AttributeList_AddIoHandleRef(location->attributes, ATTRIBUTE_FILE, file);
            count_write(location, COUNTED_COLLECTIVES, count->count);
        }
    } else if (is_release && count->tag == JOURNAL_OBJECT_FILE) {
        g_hash_table_remove(state->files, GSIZE_TO_POINTER(count->handle));
    } else if (is_release) {
        comm_handles_release(&state->comms, count->handle, comm_handles_find(&state->comms, count->handle));
    } else if (kind == JOURNAL_COUNT_LOST_STARTS) {
        starts_lose(state, location, count->count);
    } else if (kind == JOURNAL_COUNT_LOST_ENDS || kind == JOURNAL_COUNT_LOST_BYTES) {
        state->has_lost_ends = true;
        state->rank->losses[LOSS_UNKNOWN_END] += kind == JOURNAL_COUNT_LOST_BYTES ? count->count : 0;
    }
}

static void object_take(struct mpi_state *state, struct thread *thread, const struct journal_gap_object *object)
{
    struct creation creation = mpi_creation(state, converter_time(thread->converter, object->time), object->handle);
    creation.is_in_gap = true;
    creation.index = object->index;
    struct mpi_call call = {.comm = comm_handles_find(&state->comms, object->parent)};
    if (object->head.detail == JOURNAL_OBJECT_COMM) {
        call.comm =
            comm_create(state,
                        &(struct journal_comm_new){
                            .group = object->group, object->tag, object->remote_group, object->parent, object->handle},
                        creation);
        collective_take_sources(&call, state, &(struct journal_sources){.group = object->sources});
    } else if (object->head.detail == JOURNAL_OBJECT_WINDOW) {
        window_add(state, &thread->location, call.comm, object->handle, creation);
    } else {
        file_add(state, call.comm, object->handle, file_name_find(state, object->name) ?: "", creation);
    }
}

/* ---- Requests ---- */

void request_end_unseen(struct mpi_state *state, struct location *location, struct transfer *transfer)
{
    if (!state->has_lost_ends || !transfer->active || transfer->kind != REQUEST_RECEIVE)
        return;
    transfer->active = false;
    state->rank->losses[LOSS_UNKNOWN_END]++;
    OTF2_AttributeList_AddUint8(state->transfers.attributes, ATTRIBUTE_UNFINISHED, 1);
    OTF2_EvtWriter_MpiIrecv(location->writer, state->transfers.attributes, location->time,
                            transfer->tag == JOURNAL_ANY ? JOURNAL_ANY : transfer->peer, transfer->comm, transfer->tag,
                            0, transfer->id);
}

void request_add(struct mpi_state *state, struct location *location, struct requests *requests, uint64_t handle,
                 uint32_t variable, const struct transfer *transfer)
{
    struct request *earlier = G_UNLIKELY(state->has_lost_ends) ? requests_take(requests, handle, variable) : NULL;
    if (earlier) {
        request_end_unseen(state, location, &earlier->transfer);
        request_put_back(earlier);
    }
    requests_add(requests, handle, variable, transfer);
}

static void request_take(struct mpi_state *state, struct location *location, const struct journal_gap_request *request)
{
    enum journal_request_kind kind = request->head.detail;
    struct mpi_call call = {.ending = CALL_RETURNS, .first_result = &request->head, .mode = request->mode};
    struct journal_head head = {.detail = request->mode};
    if (kind == JOURNAL_REQUEST_SEND) {
        head.kind = JOURNAL_SEND;
        struct journal_send send = {head, request->peer, request->tag, .comm = request->object, request->sent};
        mpi_call_take_argument(&call, state, location, &send.head);
    } else if (kind == JOURNAL_REQUEST_RECEIVE || kind == JOURNAL_REQUEST_EXCHANGE) {
        head.kind = JOURNAL_RECEIVE;
        struct journal_exchange exchange = {{.kind = JOURNAL_EXCHANGE}, .capacity = request->received};
        struct journal_receive receive = {head, request->peer, request->tag, .comm = request->object};
        call.subject = kind == JOURNAL_REQUEST_EXCHANGE ? &exchange.head : NULL;
        mpi_call_take_argument(&call, state, location, &receive.head);
    } else if (kind == JOURNAL_REQUEST_COLLECTIVE && request->object != JOURNAL_COMM_NONE) {
        call.among_neighbours = request->is_among_neighbours;
        call.mode = request->mode == JOURNAL_PERSISTENT ? JOURNAL_PERSISTENT : JOURNAL_IMMEDIATE;
        collective_begin(&call, state, location,
                         &(struct journal_collective){{JOURNAL_COLLECTIVE, request->operation, 0},
                                                      request->peer,
                                                      request->object,
                                                      request->sent,
                                                      request->received});
    } else if (kind == JOURNAL_REQUEST_FILE) {
        head.detail = request->operation == JOURNAL_IO_READ ? JOURNAL_FILE_READ : JOURNAL_FILE_WRITE;
        file_call_begin(
            &call, state, location,
            &(struct journal_file){head, request->mode, request->is_collective, request->object, request->sent});
    }
    if (request->mode != JOURNAL_SPLIT)
        request_add(state, location, request->mode == JOURNAL_MATCHED_PROBE ? state->messages : state->requests,
                    request->handle, request->variable, &call.transfer);
}

static void use_take(struct mpi_state *state, struct thread *thread, const struct journal_gap_use *use)
{
    struct location *location = &thread->location;
    uint8_t kind = use->head.detail;
    struct request *request =
        requests_take(journal_use_is_of_message(kind) ? state->messages : state->requests, use->handle, use->variable);
    if (!request) {
        if (kind == JOURNAL_START && use->path)
            starts_lose(state, location, 1);
        return;
    }
    struct transfer *transfer = &request->transfer;
    bool ends = kind != JOURNAL_START && kind != JOURNAL_CANCEL;
    if (use->path)
        gap_sum_foreign_use(state, thread->gap, transfer, use);
    if (kind == JOURNAL_START) {
        request_end_unseen(state, location, transfer);
        transfer_start(transfer, &state->transfers, location);
    } else if (kind == JOURNAL_CANCEL) {
        transfer->cancelling = true;
    } else if (kind == JOURNAL_COMPLETE || kind == JOURNAL_USE_RECEIVE_MESSAGE) {
        transfer_complete(transfer, &state->transfers, location,
                          &(struct journal_status){{.detail = use->outcome}, 0, use->peer, use->tag, use->bytes});
        ends = !transfer->persistent;
    } else if (kind == JOURNAL_USE_POST_MESSAGE) {
        request_add(state, location, state->requests, use->bytes, use->variable, transfer);
    } else if (kind == JOURNAL_FREE) {
        request_discard(request, state, location);
        return;
    } else {
        request_end_unseen(state, location, transfer);
    }
    if (ends)
        request_end(request);
    else
        request_put_back(request);
}

void gap_take(struct mpi_state *state, struct thread *thread, const struct journal_head *head)
{
    const void *record = head;
    if (head->kind == JOURNAL_GAP_REQUEST)
        request_take(state, &thread->location, record);
    else if (head->kind == JOURNAL_GAP_USE)
        use_take(state, thread, record);
    else if (head->kind == JOURNAL_GAP_OBJECT)
        object_take(state, thread, record);
    else if (head->kind == JOURNAL_GAP_COUNT)
        count_take(state, thread, record);
    else
        file_name_add(state, record_text(head, ((const struct journal_gap_file_name *)record)->name));
}
