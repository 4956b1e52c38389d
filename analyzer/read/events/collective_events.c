/* Collective operations, blocking or not. */
#include "analyzer/read/events/reader.h"

patan_operation operation_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return PATAN_BARRIER;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return PATAN_ONE_TO_ALL;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return PATAN_ALL_TO_ONE;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return PATAN_SCAN;
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE:
    case OTF2_COLLECTIVE_OP_ALLOCATE:
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE:
        return PATAN_CREATE;
    case OTF2_COLLECTIVE_OP_DESTROY_HANDLE:
    case OTF2_COLLECTIVE_OP_DEALLOCATE:
    case OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE:
        return PATAN_DESTROY;
    default:
        return PATAN_ALL_TO_ALL;
    }
}

struct collective collective_of_call(struct reader *reader, patan_operation operation, uint32_t communicator)
{
    struct moment call = reader_call(reader);
    uint32_t member = NONE;
    if (communicator != NONE) {
        uint32_t group = reader->trace->communicators.items[communicator].group;
        member = group == NONE
                     ? 0
                     : id_map_get(&reader->trace->groups.items[group].member_by_process, reader->location->info.rank);
    }
    return (struct collective){.communicator = member == NONE ? NONE : communicator,
                               .member = member,
                               .root = NONE,
                               .operation = operation,
                               .completed = true,
                               .start = call,
                               .completion = call,
                               .begin = call.position,
                               .end = NONE,
                               .sources = NONE,
                               .awaited.location = NONE,
                               .last_arrived.location = NONE,
                               .root_start.location = NONE};
}

void reader_add_collective(struct reader *reader, patan_operation operation, uint32_t communicator)
{
    struct collective collective = collective_of_call(reader, operation, communicator);
    *array_push(&reader->location->records.collectives) = collective;
}

static uint32_t root_member(const struct reader *reader, const struct collective *collective, uint32_t root)
{
    if (root == OTF2_COLLECTIVE_ROOT_SELF)
        return collective->member;
    uint32_t process = reader_peer(reader, collective->communicator, root);
    if (process == NONE)
        return NONE;
    uint32_t group = reader->trace->communicators.items[collective->communicator].group;
    return group == NONE ? 0 : id_map_get(&reader->trace->groups.items[group].member_by_process, process);
}

static struct collective collective_end(struct reader *reader, const attribute_array *attributes,
                                        OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root,
                                        uint64_t sent, uint64_t received)
{
    struct collective collective = collective_of_call(
        reader, operation_of(operation), id_map_get(&reader->definitions->communicator_by_id, communicator));
    reader->damage->counts[DAMAGE_UNDEFINED_PARTNER] += collective.communicator == NONE;
    collective.root = root_member(reader, &collective, root);
    /* An entry of its own, so that a clock can move the end without the begin. */
    collective.end = reader_append(reader, ENTRY_MARK);
    collective.is_irregular = operation == OTF2_COLLECTIVE_OP_ALLTOALLV || operation == OTF2_COLLECTIVE_OP_ALLTOALLW;
    uint64_t sources = attribute_value(reader, attributes, ATTRIBUTE_SOURCES);
    if (sources != NO_VALUE) {
        collective.operation = PATAN_NEIGHBOURHOOD;
        collective.sources = id_map_get(&reader->definitions->group_by_id, sources);
    }
    collective.bytes_sent = sent;
    collective.bytes_received = received;
    return collective;
}

void on_MpiCollectiveBegin(EVENT)
{
    struct reader *reader = reader_at(data, tick);
    if (reader->stack.count)
        array_last(&reader->stack)->collective_begin = reader_mark(reader);
}

void on_MpiCollectiveEnd(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                         uint64_t received)
{
    struct reader *reader = reader_at(data, tick);
    struct collective collective = collective_end(reader, attributes, operation, communicator, root, sent, received);
    if (reader->stack.count)
        collective.begin = array_last(&reader->stack)->collective_begin;
    *array_push(&reader->location->records.collectives) = collective;
}

void on_NonBlockingCollectiveRequest(EVENT, uint64_t request)
{
    struct reader *reader = reader_at(data, tick);
    struct records *records = &reader->location->records;
    struct collective collective =
        collective_of_call(reader, PATAN_BARRIER, attribute_communicator(reader, attributes));
    collective.completed = false;
    *array_push(&records->collectives) = collective;
    requests_start(reader->requests, reader->location, request, REQUEST_COLLECTIVE, records->collectives.count - 1);
}

void on_NonBlockingCollectiveComplete(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root,
                                      uint64_t sent, uint64_t received, uint64_t request)
{
    struct reader *reader = reader_at(data, tick);
    struct completion completion = {
        .request = request,
        .kind = REQUEST_COLLECTIVE,
        .collective = collective_end(reader, attributes, operation, communicator, root, sent, received)};
    completion.call = completion.collective.completion;
    patan_operation family = completion.collective.operation;
    reader_note_completed(reader, family == PATAN_BARRIER  ? METRIC_MPI_SYNC_COLLECTIVE
                                  : family == PATAN_CREATE ? METRIC_MPI_MGMT_COMM
                                                           : METRIC_MPI_COLLECTIVE);
    requests_complete(reader->requests, reader->location, &completion);
}
