/* MPI-IO. Whatever all ranks of a file do together is a collective operation on the file's communicator. */
#include "analyzer/read/events/reader.h"

static uint32_t file_communicator(const struct reader *reader, OTF2_IoHandleRef file)
{
    return id_map_get(&reader->definitions->communicator_by_file, file);
}

/* Ids are unique only for a file, and must not meet those of MPI's requests. */
static uint64_t operation_request(OTF2_IoHandleRef file, uint64_t id)
{
    return id ^ id_pair(~file, 0);
}

void on_IoDestroyHandle(EVENT, OTF2_IoHandleRef file)
{
    struct reader *reader = reader_at(data, tick);
    if (file_communicator(reader, file) != NONE)
        reader_add_collective(reader, PATAN_FILE_MANAGE, file_communicator(reader, file));
}

void on_IoCreateHandle(EVENT, OTF2_IoHandleRef file, G_GNUC_UNUSED OTF2_IoAccessMode mode,
                       G_GNUC_UNUSED OTF2_IoCreationFlag creation, G_GNUC_UNUSED OTF2_IoStatusFlag status)
{
    on_IoDestroyHandle(data, tick, attributes, file);
}

void on_IoOperationBegin(EVENT, OTF2_IoHandleRef file, G_GNUC_UNUSED OTF2_IoOperationMode mode,
                         OTF2_IoOperationFlag flags, G_GNUC_UNUSED uint64_t bytes, uint64_t id)
{
    struct reader *reader = reader_at(data, tick);
    if ((flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE) && file_communicator(reader, file) != NONE) {
        struct records *records = &reader->location->records;
        reader_add_collective(reader, PATAN_FILE_TRANSFER, file_communicator(reader, file));
        array_last(&records->collectives)->completed = false;
        requests_start(reader->requests, reader->location, operation_request(file, id), REQUEST_COLLECTIVE,
                       records->collectives.count - 1);
    }
}

void on_IoOperationComplete(EVENT, OTF2_IoHandleRef file, G_GNUC_UNUSED uint64_t bytes, uint64_t id)
{
    struct reader *reader = reader_at(data, tick);
    struct completion completion = {.request = operation_request(file, id), .kind = REQUEST_COLLECTIVE};
    bool is_collective = id_map_get(&reader->requests->handle_by_request, completion.request) != NONE;
    reader_note_completed(reader, is_collective ? METRIC_MPI_IO_COLLECTIVE : METRIC_MPI_IO_INDIVIDUAL);
    if (is_collective) {
        completion.collective = collective_of_call(reader, PATAN_FILE_TRANSFER, file_communicator(reader, file));
        completion.call = completion.collective.completion;
        requests_complete(reader->requests, reader->location, &completion);
    }
}
