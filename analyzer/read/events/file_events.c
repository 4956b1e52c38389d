/*
 * POSIX, stdio and MPI-IO. Whatever all ranks of an MPI file do together is also a collective operation on the file's
 * communicator.
 */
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

/* Score-P also records the POSIX calls that MPI-IO makes, whose bytes must not count twice. */
static bool is_within_library(const struct reader *reader)
{
    const struct call_node *nodes = reader->location->tree.nodes.items;
    uint32_t kind = nodes[nodes[reader->node].parent].kind;
    return nodes[reader->node].kind == METRIC_FILE_IO && kind != NONE && (kind_is_mpi(kind) || kind_is_file(kind));
}

/* The present call's last access, or NULL. */
static struct file_access *last_access(struct reader *reader, struct moment call)
{
    struct records *records = &reader->location->records;
    return records->file_accesses.count && moment_equal(array_last(&records->file_accesses)->call, call)
               ? array_last(&records->file_accesses)
               : NULL;
}

/* The pieces of one call, as Score-P records those of writev, are one access. Returns its index. */
static uint32_t access_add(struct reader *reader, uint32_t file, patan_io_operation operation, uint64_t count)
{
    struct records *records = &reader->location->records;
    struct moment call = reader_call(reader);
    const struct file_access *last = last_access(reader, call);
    if (!last || last->file != file || last->operation != operation)
        *array_push(&records->file_accesses) = (struct file_access){0, count, call, file, operation, .is_first = !last};
    return records->file_accesses.count - 1;
}

static uint32_t file_of(const struct reader *reader, OTF2_IoHandleRef handle)
{
    return id_map_get(&reader->definitions->file_by_handle, handle);
}

/* A call that failed has the size -1, which is also OTF2's undefined one. */
static uint64_t known_bytes(uint64_t bytes)
{
    return bytes > INT64_MAX ? 0 : bytes;
}

static void manage(struct reader *reader, OTF2_IoHandleRef file, patan_io_operation operation)
{
    if (!is_within_library(reader))
        access_add(reader, file_of(reader, file), operation, 1);
    if (operation != PATAN_IO_OTHER && file_communicator(reader, file) != NONE)
        reader_add_collective(reader, PATAN_FILE_MANAGE, file_communicator(reader, file));
}

void on_IoCreateHandle(EVENT, OTF2_IoHandleRef file, G_GNUC_UNUSED OTF2_IoAccessMode mode,
                       G_GNUC_UNUSED OTF2_IoCreationFlag creation, G_GNUC_UNUSED OTF2_IoStatusFlag status)
{
    manage(reader_at(data, tick), file, PATAN_IO_OPEN);
}

void on_IoDestroyHandle(EVENT, OTF2_IoHandleRef file)
{
    manage(reader_at(data, tick), file, PATAN_IO_CLOSE);
}

void on_IoSeek(EVENT, OTF2_IoHandleRef file, G_GNUC_UNUSED int64_t request, G_GNUC_UNUSED OTF2_IoSeekOption whence,
               G_GNUC_UNUSED uint64_t result)
{
    struct reader *reader = reader_at(data, tick);
    /* Within a read or a write it only gives the offset. */
    if (!last_access(reader, reader_call(reader)))
        manage(reader, file, PATAN_IO_OTHER);
}

static void access_begin(struct reader *reader, OTF2_IoHandleRef file, OTF2_IoOperationMode mode,
                         OTF2_IoOperationFlag flags, uint64_t bytes, uint64_t id)
{
    patan_io_operation operation = mode == OTF2_IO_OPERATION_MODE_READ    ? PATAN_IO_READ
                                   : mode == OTF2_IO_OPERATION_MODE_WRITE ? PATAN_IO_WRITE
                                                                          : PATAN_IO_SYNC;
    uint32_t index = access_add(reader, file_of(reader, file), operation, 1);
    struct file_access *access = &reader->location->records.file_accesses.items[index];
    access->is_collective = flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE;
    /* A non-blocking one counts as it was asked for, since its completion may be on another thread, or never come. */
    bool is_blocking = !(flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING);
    if (!is_blocking && operation != PATAN_IO_SYNC)
        access->bytes = known_bytes(access->bytes + known_bytes(bytes));
    id_map_put(&reader->access_by_request, operation_request(file, id), index << 1 | is_blocking);
}

static void access_complete(struct reader *reader, OTF2_IoHandleRef file, uint64_t bytes, uint64_t id)
{
    uint32_t begun = id_map_take(&reader->access_by_request, operation_request(file, id)), index = begun >> 1;
    if (begun == NONE) {
        access_add(reader, file_of(reader, file), PATAN_IO_OTHER, 0);
        return;
    }
    struct file_access *access = &reader->location->records.file_accesses.items[index];
    bool is_same_call = moment_equal(access->call, reader_call(reader));
    if (access->operation != PATAN_IO_SYNC && (begun & 1))
        access->bytes = known_bytes(access->bytes + known_bytes(bytes));
    if (!is_same_call) {
        bool is_collective = access->is_collective;
        index = access_add(reader, access->file, access->operation, 0);
        reader->location->records.file_accesses.items[index].is_collective = is_collective;
    }
}

void on_IoOperationBegin(EVENT, OTF2_IoHandleRef file, OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
                         uint64_t bytes, uint64_t id)
{
    struct reader *reader = reader_at(data, tick);
    if (!is_within_library(reader))
        access_begin(reader, file, mode, flags, bytes, id);
    if ((flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE) && file_communicator(reader, file) != NONE) {
        struct records *records = &reader->location->records;
        reader_add_collective(reader, PATAN_FILE_TRANSFER, file_communicator(reader, file));
        array_last(&records->collectives)->completed = false;
        requests_start(reader->requests, reader->location, operation_request(file, id), REQUEST_COLLECTIVE,
                       records->collectives.count - 1);
    }
}

void on_IoOperationComplete(EVENT, OTF2_IoHandleRef file, uint64_t bytes, uint64_t id)
{
    struct reader *reader = reader_at(data, tick);
    if (!is_within_library(reader))
        access_complete(reader, file, bytes, id);
    struct completion completion = {.request = operation_request(file, id), .kind = REQUEST_COLLECTIVE};
    bool is_collective = id_map_get(&reader->requests->handle_by_request, completion.request) != NONE;
    reader_note_completed(reader, is_collective ? METRIC_MPI_IO_COLLECTIVE : METRIC_MPI_IO_INDIVIDUAL);
    if (is_collective) {
        completion.collective = collective_of_call(reader, PATAN_FILE_TRANSFER, file_communicator(reader, file));
        completion.call = completion.collective.completion;
        requests_complete(reader->requests, reader->location, &completion);
    }
}

/* A call that failed, or one such as stat, has no records, and only its name says what it did. */
static patan_io_operation operation_by_name(const struct reader *reader, uint32_t region)
{
    const char *name = reader_region(reader, region)->name;
    return strstr(name, "sync") || strstr(name, "flush") ? PATAN_IO_SYNC
           : strstr(name, "open")                        ? PATAN_IO_OPEN
                                                         : PATAN_IO_OTHER;
}

void file_events_end_call(struct reader *reader, const attribute_array *attributes)
{
    if (is_within_library(reader))
        return;
    struct moment call = reader_call(reader);
    if (!last_access(reader, call))
        access_add(reader, NONE, operation_by_name(reader, array_last(&reader->stack)->region), 1);
    uint64_t folded = attribute_value(reader, attributes, ATTRIBUTE_POLLS);
    if (folded != NO_VALUE)
        last_access(reader, call)->count = CLAMP(folded, 1, INT64_MAX);
}

/* Calls such as MPI_File_seek have no sums, as they have no records. If sums follow, they take this one's place. */
void file_events_stay(struct reader *reader, uint64_t visits)
{
    const struct call_node *node = &reader->location->tree.nodes.items[reader->node];
    if (reader->node != OUTSIDE && kind_is_mpi(node->kind) && reader_region(reader, node->region)->role == ROLE_FILE)
        *array_push(&reader->location->records.file_accesses) = (struct file_access){
            0, known_bytes(visits), reader_call(reader), NONE, operation_by_name(reader, node->region), .is_sum = true};
}

/* A part of a gap's stay. The visits are in the stay's own sums. */
void file_events_sum(struct reader *reader, uint64_t bytes, const attribute_array *attributes)
{
    static const uint8_t operations[] = {PATAN_IO_READ, PATAN_IO_WRITE, PATAN_IO_SYNC, PATAN_IO_OPEN, PATAN_IO_CLOSE};
    uint64_t number = attribute_value(reader, attributes, ATTRIBUTE_OPERATION);
    if (reader->node == OUTSIDE)
        return;
    if (last_access(reader, reader_call(reader)))
        reader->location->records.file_accesses.count--;
    patan_io_operation operation =
        number < G_N_ELEMENTS(operations)
            ? operations[number]
            : operation_by_name(reader, reader->location->tree.nodes.items[reader->node].region);
    *array_push(&reader->location->records.file_accesses) = (struct file_access){
        known_bytes(bytes),
        known_bytes(attribute_value(reader, attributes, ATTRIBUTE_POLLS)),
        {reader->index, reader_append(reader, ENTRY_SWITCH)},
        file_of(reader, attribute_value(reader, attributes, ATTRIBUTE_FILE)),
        operation,
        .is_collective = reader->location->tree.nodes.items[reader->node].kind == METRIC_MPI_IO_COLLECTIVE,
        .is_sum = true};
}
