/* One-sided communication. */
#include "analyzer/read/events/reader.h"

#define WINDOW EVENT, OTF2_RmaWinRef window

static uint32_t window_communicator(const struct reader *reader, OTF2_RmaWinRef window)
{
    return id_map_get(&reader->definitions->communicator_by_window, window);
}

/* NULL outside MPI: copies to and from an accelerator come as the same records. */
static struct rma_call *add_call(struct reader *reader, enum rma_action action, OTF2_RmaWinRef window, uint32_t target)
{
    if (!kind_is_mpi(reader->location->tree.nodes.items[reader->node].kind) && !reader->is_in_gap)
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

static void set_bytes(struct rma_call *transfer, uint64_t put, uint64_t fetched)
{
    if (transfer) {
        transfer->bytes_put = put;
        transfer->bytes_fetched = fetched;
    }
}

void on_RmaPut(WINDOW, uint32_t target, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    device_events_copy_begins(reader_at(data, tick), RMA_PUT, bytes);
    set_bytes(add_call(data, RMA_PUT, window, target), bytes, 0);
}

void on_RmaGet(WINDOW, uint32_t target, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    device_events_copy_begins(reader_at(data, tick), RMA_GET, bytes);
    set_bytes(add_call(data, RMA_GET, window, target), 0, bytes);
}

void on_RmaAtomic(WINDOW, uint32_t target, G_GNUC_UNUSED OTF2_RmaAtomicType type, uint64_t put, uint64_t fetched,
                  G_GNUC_UNUSED uint64_t id)
{
    set_bytes(add_call(reader_at(data, tick), RMA_ATOMIC, window, target), put, fetched);
}

void on_RmaCollectiveEnd(EVENT, OTF2_CollectiveOp operation, G_GNUC_UNUSED OTF2_RmaSyncLevel level,
                         OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t root, G_GNUC_UNUSED uint64_t sent,
                         G_GNUC_UNUSED uint64_t received)
{
    struct reader *reader = reader_at(data, tick);
    if (window_communicator(reader, window) == NONE)
        return;
    patan_operation family = operation_of(operation);
    family = family == PATAN_CREATE ? PATAN_WINDOW_CREATE : family == PATAN_DESTROY ? PATAN_WINDOW_FREE : PATAN_FENCE;
    reader_add_collective(reader, family, window_communicator(reader, window));
    if (family == PATAN_FENCE)
        add_call(reader, RMA_FENCE, window, OTF2_UNDEFINED_UINT32);
}

/* The record is the same for all four calls. */
void on_RmaGroupSync(EVENT, G_GNUC_UNUSED OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, OTF2_GroupRef id)
{
    struct reader *reader = reader_at(data, tick);
    enum region_role role =
        reader->stack.count ? reader_region(reader, array_last(&reader->stack)->region)->role : ROLE_PLAIN;
    if (role < ROLE_WINDOW_POST || role > ROLE_WINDOW_WAIT)
        return;
    struct rma_call *call = add_call(reader, RMA_POST + (role - ROLE_WINDOW_POST), window, OTF2_UNDEFINED_UINT32);
    if (call)
        call->target = id_map_get(&reader->definitions->group_by_id, id);
}

void on_RmaRequestLock(WINDOW, uint32_t target, G_GNUC_UNUSED uint64_t lock, OTF2_LockType type)
{
    struct rma_call *call = add_call(reader_at(data, tick), RMA_LOCK, window, target);
    if (call)
        call->is_exclusive = type == OTF2_LOCK_EXCLUSIVE;
}

void on_RmaAcquireLock(WINDOW, uint32_t target, uint64_t lock, OTF2_LockType type)
{
    on_RmaRequestLock(data, tick, attributes, window, target, lock, type);
}

void on_RmaReleaseLock(WINDOW, uint32_t target, G_GNUC_UNUSED uint64_t lock)
{
    struct reader *reader = reader_at(data, tick);
    struct rma_call *call = add_call(reader, RMA_UNLOCK, window, target);
    if (call)
        call->release = reader->is_in_gap ? call->call.position : reader_append(reader, ENTRY_SWITCH);
}

void on_RmaSync(WINDOW, uint32_t target, G_GNUC_UNUSED OTF2_RmaSyncType type)
{
    add_call(reader_at(data, tick), RMA_FLUSH, window, target);
}
