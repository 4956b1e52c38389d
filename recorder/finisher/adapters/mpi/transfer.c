#include "recorder/finisher/adapters/mpi/transfer.h"

/* The values of tracerec::pending. */
enum { PENDING_SEND = 1, PENDING_RECEIVE = 2, PENDING_COLLECTIVE = 3 };

uint32_t transfers_count_collectives(struct transfers *transfers, OTF2_CommRef comm, uint32_t count)
{
    if (!transfers->collective_counts)
        return 0;
    count += GPOINTER_TO_UINT(g_hash_table_lookup(transfers->collective_counts, GUINT_TO_POINTER(comm)));
    g_hash_table_insert(transfers->collective_counts, GUINT_TO_POINTER(comm), GUINT_TO_POINTER(count));
    return count;
}

/* MPICH leaves the status of an exchange unset, so its message is known only as far as the arguments tell. */
void transfer_make_exchange(struct transfer *transfer, const struct transfer *send, uint64_t capacity)
{
    transfer->exchanging = true;
    transfer->send_id = send->kind == REQUEST_SEND ? send->id : 0;
    transfer->send_peer = send->peer;
    transfer->send_tag = send->tag;
    transfer->bytes = capacity;
    if (transfer->peer == JOURNAL_ANY || transfer->tag == JOURNAL_ANY)
        transfer->kind = REQUEST_SILENT;
}

void transfer_start(struct transfer *transfer, struct transfers *transfers, struct location *location)
{
    transfer->active = true;
    transfer->cancelling = false;
    transfer->id = ++transfers->last_id;
    if (transfer->kind == REQUEST_SEND) {
        OTF2_EvtWriter_MpiIsend(location->writer, NULL, location->time, transfer->peer, transfer->comm, transfer->tag,
                                transfer->bytes, transfer->id);
    } else if (transfer->kind == REQUEST_RECEIVE) {
        OTF2_EvtWriter_MpiIrecvRequest(location->writer, NULL, location->time, transfer->id);
    } else if (transfer->kind == REQUEST_COLLECTIVE) {
        transfers_count_collectives(transfers, transfer->comm, 1);
        OTF2_AttributeList_AddCommRef(transfers->attributes, ATTRIBUTE_COMM, transfer->comm);
        OTF2_EvtWriter_NonBlockingCollectiveRequest(location->writer, transfers->attributes, location->time,
                                                    transfer->id);
    }
}

static OTF2_AttributeList *collective_attributes(const struct transfer *transfer, struct transfers *transfers)
{
    if (transfer->resource != OTF2_UNDEFINED_GROUP)
        OTF2_AttributeList_AddGroupRef(transfers->attributes, ATTRIBUTE_SOURCES, transfer->resource);
    return transfers->attributes;
}

void transfer_write_collective_end(const struct transfer *transfer, struct transfers *transfers,
                                   struct location *location)
{
    const struct journal_collective *collective = &transfer->collective;
    if (transfer->comm != OTF2_UNDEFINED_COMM)
        OTF2_EvtWriter_MpiCollectiveEnd(location->writer, collective_attributes(transfer, transfers), location->time,
                                        collective->head.detail, transfer->comm, collective->root, collective->sent,
                                        collective->received);
}

static void message_complete(const struct transfer *transfer, struct location *location,
                             const struct journal_status *status)
{
    if (transfer->exchanging)
        OTF2_EvtWriter_MpiIrecv(location->writer, NULL, location->time, transfer->peer, transfer->comm, transfer->tag,
                                transfer->bytes, transfer->id);
    else if (status->head.detail == JOURNAL_CANCELLED)
        OTF2_EvtWriter_MpiRequestCancelled(location->writer, NULL, location->time, transfer->id);
    else if (transfer->kind == REQUEST_SEND)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, transfer->id);
    else
        OTF2_EvtWriter_MpiIrecv(location->writer, NULL, location->time, status->peer, transfer->comm, status->tag,
                                status->bytes, transfer->id);
}

void transfer_complete(struct transfer *transfer, struct transfers *transfers, struct location *location,
                       const struct journal_status *status)
{
    bool visible = transfer->active && status->head.detail != JOURNAL_BROKEN;
    uint64_t send_id = transfer->send_id;
    transfer->active = false;
    transfer->send_id = 0;
    if (!visible)
        return;
    if (send_id)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, location->time, send_id);

    const struct journal_collective *collective = &transfer->collective;
    switch (transfer->kind) {
    case REQUEST_SEND:
    case REQUEST_RECEIVE:
        message_complete(transfer, location, status);
        break;
    case REQUEST_COLLECTIVE:
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            location->writer, collective_attributes(transfer, transfers), location->time, collective->head.detail,
            transfer->comm, collective->root, collective->sent, collective->received, transfer->id);
        break;
    case REQUEST_RMA:
        if (g_hash_table_remove(transfers->open_accesses, GSIZE_TO_POINTER(transfer->id)))
            OTF2_EvtWriter_RmaOpCompleteNonBlocking(location->writer, NULL, location->time, transfer->resource,
                                                    transfer->id);
        break;
    case REQUEST_IO:
        OTF2_EvtWriter_IoOperationComplete(location->writer, NULL, location->time, transfer->resource,
                                           MIN(status->bytes, transfer->bytes), transfer->id);
        break;
    case REQUEST_SILENT:
        break;
    }
}

void transfer_write_pending(const struct transfer *transfer, struct transfers *transfers, struct location *location)
{
    if (transfer->send_id) {
        struct transfer send = {.kind = REQUEST_SEND,
                                .id = transfer->send_id,
                                .comm = transfer->comm,
                                .peer = transfer->send_peer,
                                .tag = transfer->send_tag};
        transfer_write_pending(&send, transfers, location);
    }
    if (transfer->kind == REQUEST_SILENT || transfer->kind == REQUEST_RMA || transfer->comm == OTF2_UNDEFINED_COMM)
        return;
    OTF2_AttributeList *attributes = transfers->attributes;
    uint8_t pending = PENDING_COLLECTIVE;
    if (transfer->kind == REQUEST_SEND || transfer->kind == REQUEST_RECEIVE) {
        pending = transfer->kind == REQUEST_SEND ? PENDING_SEND : PENDING_RECEIVE;
        if (transfer->peer != JOURNAL_ANY)
            OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_PEER, transfer->peer);
        if (transfer->tag != JOURNAL_ANY)
            OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_TAG, transfer->tag);
    }
    OTF2_AttributeList_AddUint8(attributes, ATTRIBUTE_PENDING, pending);
    OTF2_AttributeList_AddCommRef(attributes, ATTRIBUTE_COMM, transfer->comm);
    OTF2_EvtWriter_MpiRequestTest(location->writer, attributes, location->time, transfer->id);
}
