/* One-sided communication. */
#include "analyzer/read/reader.h"

static OTF2_CallbackCode add_transfer(struct reader *reader, enum transfer_kind kind, uint64_t put, uint64_t fetched)
{
    /* Copies to and from an accelerator come as the same records. */
    if (reader->location->tree.nodes.items[reader->node].kind == METRIC_MPI_RMA_COMMUNICATION) {
        struct moment call = reader_call(reader);
        *array_push(&reader->location->records.transfers) = (struct transfer){put, fetched, call, kind};
    }
    return OTF2_CALLBACK_SUCCESS;
}

#define TRANSFER EVENT, G_GNUC_UNUSED OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t target

static OTF2_CallbackCode on_put(TRANSFER, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    return add_transfer(reader_at(data, tick), TRANSFER_PUT, bytes, 0);
}

static OTF2_CallbackCode on_get(TRANSFER, uint64_t bytes, G_GNUC_UNUSED uint64_t id)
{
    return add_transfer(reader_at(data, tick), TRANSFER_GET, 0, bytes);
}

static OTF2_CallbackCode on_atomic(TRANSFER, G_GNUC_UNUSED OTF2_RmaAtomicType type, uint64_t put, uint64_t fetched,
                                   G_GNUC_UNUSED uint64_t id)
{
    return add_transfer(reader_at(data, tick), TRANSFER_ATOMIC, put, fetched);
}

void rma_events_register(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
}
