/* Point-to-point events. */
#include "analyzer/read/events/reader.h"

/* Translates the communicator in place, and returns the peer's process or NONE. */
static inline __attribute__((always_inline)) uint32_t envelope_resolve(struct reader *reader, uint32_t *communicator,
                                                                       uint32_t rank)
{
    *communicator = id_map_get(&reader->definitions->communicator_by_id, *communicator);
    uint32_t peer = reader_peer(reader, *communicator, rank);
    reader->damage->counts[DAMAGE_UNDEFINED_PARTNER] += peer == NONE;
    return peer;
}

static inline uint32_t add_send(struct reader *reader, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                uint64_t bytes)
{
    uint32_t peer = envelope_resolve(reader, &communicator, receiver);
    struct moment call = reader_call(reader);
    struct records *records = &reader->location->records;
    *array_push(&records->sends) = (struct send){.bytes = bytes,
                                                 .communicator = communicator,
                                                 .tag = tag,
                                                 .peer = peer,
                                                 .event = reader_mark(reader),
                                                 .start = call,
                                                 .done = call};
    return records->sends.count - 1;
}

static inline __attribute__((always_inline)) struct receive
receive_here(struct reader *reader, uint32_t sender, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes)
{
    uint32_t peer = envelope_resolve(reader, &communicator, sender);
    struct moment call = reader_call(reader);
    return (struct receive){.bytes = bytes,
                            .communicator = communicator,
                            .tag = tag,
                            .peer = peer,
                            .order = reader->completions++,
                            .post = call,
                            .completion = call,
                            .send.location = NONE};
}

void on_MpiSend(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes)
{
    add_send(reader_at(data, tick), receiver, communicator, tag, bytes);
}

void on_MpiIsend(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes, uint64_t request)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t record = add_send(reader, receiver, communicator, tag, bytes);
    requests_start(reader->requests, reader->location, request, REQUEST_SEND, record);
}

static void end_request(struct reader *reader, uint64_t request, enum request_kind kind)
{
    struct completion completion; /* Its union is not read for these kinds, and is too large to clear each time. */
    completion.request = request;
    completion.kind = kind;
    completion.call = reader_call(reader);
    reader_note_completed(reader, METRIC_MPI_POINT2POINT);
    requests_complete(reader->requests, reader->location, &completion);
}

void on_MpiIsendComplete(EVENT, uint64_t request)
{
    end_request(reader_at(data, tick), request, REQUEST_SEND);
}

void on_MpiRequestCancelled(EVENT, uint64_t request)
{
    end_request(reader_at(data, tick), request, REQUEST_CANCELLED);
}

void on_MpiRecv(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes)
{
    struct reader *reader = reader_at(data, tick);
    struct receive receive = receive_here(reader, sender, communicator, tag, bytes);
    *array_push(&reader->location->records.receives) = receive;
}

void on_MpiIrecvRequest(EVENT, uint64_t request)
{
    struct reader *reader = reader_at(data, tick);
    struct records *records = &reader->location->records;
    struct moment call = reader_call(reader);
    *array_push(&records->receives) =
        (struct receive){.peer = NONE, .post = call, .completion = call, .send.location = NONE};
    requests_start(reader->requests, reader->location, request, REQUEST_RECEIVE, records->receives.count - 1);
}

/* It has ended in some gap, and the record has only what it was posted for. */
static void receive_end_unseen(struct reader *reader, uint32_t sender, OTF2_CommRef id, uint32_t tag, uint64_t request)
{
    uint32_t communicator = id_map_get(&reader->definitions->communicator_by_id, id);
    struct moment now = {reader->index, reader_mark(reader)};
    struct receive receive = {0,    communicator, tag, reader_peer(reader, communicator, sender),
                              NONE, now,          now, .send.location = NONE};
    requests_complete(reader->requests, reader->location,
                      &(struct completion){request, REQUEST_RECEIVE, now, .receive = receive});
}

void on_MpiIrecv(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes, uint64_t request)
{
    struct reader *reader = reader_at(data, tick);
    if (G_UNLIKELY(attributes->count) && attribute_value(reader, attributes, ATTRIBUTE_UNFINISHED) != NO_VALUE) {
        receive_end_unseen(reader, sender, communicator, tag, request);
        return;
    }
    struct receive *posted = requests_take_receive(reader->requests, reader->location, request);
    if (G_LIKELY(posted)) {
        /* In place, since copying a record that has just been written stalls the processor. */
        posted->peer = envelope_resolve(reader, &communicator, sender);
        posted->communicator = communicator;
        posted->tag = tag;
        posted->bytes = bytes;
        posted->order = reader->completions++;
        posted->completion = reader_call(reader);
    } else {
        struct completion completion = {request, REQUEST_RECEIVE,
                                        .receive = receive_here(reader, sender, communicator, tag, bytes)};
        completion.call = completion.receive.completion;
        requests_complete(reader->requests, reader->location, &completion);
    }
    reader_note_completed(reader, METRIC_MPI_POINT2POINT);
}

void message_events_end_probe(struct reader *reader, const attribute_array *attributes)
{
    uint32_t sender = attribute_value(reader, attributes, ATTRIBUTE_PEER);
    if (sender == NONE)
        return;
    struct receive found = receive_here(reader, sender, attribute_value(reader, attributes, ATTRIBUTE_COMMUNICATOR),
                                        attribute_value(reader, attributes, ATTRIBUTE_TAG), 0);
    if (found.peer != NONE)
        *array_push(&reader->location->records.probes) = (struct probe){found.post, found};
}
