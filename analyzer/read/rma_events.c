/* One-sided communication. */
#include "analyzer/read/reader.h"

#define WINDOW EVENT, OTF2_RmaWinRef window

static uint32_t window_communicator(const struct reader *reader, OTF2_RmaWinRef window)
{
    return id_map_get(&reader->definitions->communicator_by_window, window);
}

/* NULL outside MPI: copies to and from an accelerator come as the same records. */
static struct rma_call *add_call(struct reader *reader, enum rma_action action, OTF2_RmaWinRef window, uint32_t target)
{
    if (!kind_is_mpi(reader->location->tree.nodes.items[reader->node].kind))
        return NULL;
    struct rma_call call = {.call = reader_call(reader),
                            .action = action,
                            .window = window_communicator(reader, window),
                            .awaited.location = NONE,
                            .last_transfer.location = NONE,
                            .progress.location = NONE};
    call.target = reader_peer(reader, call.window, target);
    if (call.window == NONE || (call.target == NONE && (target != OTF2_UNDEFINED_UINT32 || rma_is_transfer(&call)))) {
        reader->damage->counts[DAMAGE_UNDEFINED_PARTNER]++;
        return NULL;
    }
    *array_push(&reader->location->records.rma_calls) = call;
    return array_last(&reader->location->records.rma_calls);
}

static OTF2_CallbackCode set_bytes(struct rma_call *transfer, uint64_t put, uint64_t fetched)
{
    if (transfer) {
        transfer->bytes_put = put;
        transfer->bytes_fetched = fetched;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_put(WINDOW, uint32_t target, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    return set_bytes(add_call(reader_at(data, tick), RMA_PUT, window, target), bytes, 0);
}

static OTF2_CallbackCode on_get(WINDOW, uint32_t target, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    return set_bytes(add_call(reader_at(data, tick), RMA_GET, window, target), 0, bytes);
}

static OTF2_CallbackCode on_atomic(WINDOW, uint32_t target, G_GNUC_UNUSED OTF2_RmaAtomicType type, uint64_t put,
                                   uint64_t fetched, G_GNUC_UNUSED uint64_t id)
{
    return set_bytes(add_call(reader_at(data, tick), RMA_ATOMIC, window, target), put, fetched);
}

static OTF2_CallbackCode on_collective(EVENT, OTF2_CollectiveOp operation, G_GNUC_UNUSED OTF2_RmaSyncLevel level,
                                       OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t root, G_GNUC_UNUSED uint64_t sent,
                                       G_GNUC_UNUSED uint64_t received)
{
    struct reader *reader = reader_at(data, tick);
    if (window_communicator(reader, window) == NONE)
        return OTF2_CALLBACK_SUCCESS;
    patan_operation family = operation_of(operation);
    family = family == PATAN_CREATE ? PATAN_WINDOW_CREATE : family == PATAN_DESTROY ? PATAN_WINDOW_FREE : PATAN_FENCE;
    reader_add_collective(reader, family, window_communicator(reader, window));
    if (family == PATAN_FENCE)
        add_call(reader, RMA_FENCE, window, OTF2_UNDEFINED_UINT32);
    return OTF2_CALLBACK_SUCCESS;
}

/* The record is the same for all four calls. */
static OTF2_CallbackCode on_group_sync(EVENT, G_GNUC_UNUSED OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                                       OTF2_GroupRef id)
{
    struct reader *reader = reader_at(data, tick);
    enum region_role role =
        reader->stack.count ? reader_region(reader, array_last(&reader->stack)->region)->role : ROLE_PLAIN;
    if (role < ROLE_WINDOW_POST || role > ROLE_WINDOW_WAIT)
        return OTF2_CALLBACK_SUCCESS;
    struct rma_call *call = add_call(reader, RMA_POST + (role - ROLE_WINDOW_POST), window, OTF2_UNDEFINED_UINT32);
    if (call)
        call->target = id_map_get(&reader->definitions->group_by_id, id);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_lock(WINDOW, uint32_t target, G_GNUC_UNUSED uint64_t lock, OTF2_LockType type)
{
    struct rma_call *call = add_call(reader_at(data, tick), RMA_LOCK, window, target);
    if (call)
        call->is_exclusive = type == OTF2_LOCK_EXCLUSIVE;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_unlock(WINDOW, uint32_t target, G_GNUC_UNUSED uint64_t lock)
{
    struct reader *reader = reader_at(data, tick);
    struct rma_call *call = add_call(reader, RMA_UNLOCK, window, target);
    if (call)
        call->release = reader_append(reader, ENTRY_SWITCH);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(WINDOW, uint32_t target, G_GNUC_UNUSED OTF2_RmaSyncType type)
{
    add_call(reader_at(data, tick), RMA_FLUSH, window, target);
    return OTF2_CALLBACK_SUCCESS;
}

void rma_events_register(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(callbacks, on_group_sync);
    OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(callbacks, on_lock);
    OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback(callbacks, on_lock);
    OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(callbacks, on_unlock);
    OTF2_EvtReaderCallbacks_SetRmaSyncCallback(callbacks, on_flush);
}
