/* What a gap says of its MPI operations: their numbers for the matching, and their traffic by call path. */
#include "analyzer/read/events/reader.h"

/* The values of tracerec::counted in a tracerec::gap_traffic, after those of enum traffic_kind. */
enum { TRAFFIC_FILE = TRAFFIC_KINDS, TRAFFIC_IS_COLLECTIVE = 128 };

void omission_events_count(struct reader *reader, uint64_t count, const attribute_array *attributes)
{
    const struct definitions *definitions = reader->definitions;
    uint64_t kind = attribute_value(reader, attributes, ATTRIBUTE_COUNTED);
    uint64_t window = attribute_value(reader, attributes, ATTRIBUTE_WINDOW);
    uint64_t file = attribute_value(reader, attributes, ATTRIBUTE_FILE);
    uint32_t peer = attribute_value(reader, attributes, ATTRIBUTE_PEER);
    if (!reader->is_in_gap || kind >= OMISSION_KINDS)
        return;
    struct omission omission = {count,
                                attribute_value(reader, attributes, ATTRIBUTE_TAG_SUM),
                                {reader->index, array_last(&reader->location->gaps)->first},
                                kind,
                                window != NO_VALUE ? id_map_get(&definitions->communicator_by_window, window)
                                : file != NO_VALUE ? id_map_get(&definitions->communicator_by_file, file)
                                                   : attribute_communicator(reader, attributes),
                                peer,
                                attribute_value(reader, attributes, ATTRIBUTE_TAG)};
    if (kind <= OMITTED_RECEIVES)
        omission.peer = reader_peer(reader, omission.communicator, peer);
    if (omission.communicator != NONE || kind <= OMITTED_COLLECTIVES)
        *array_push(&reader->location->records.omissions) = omission;
}

void omission_events_traffic(struct reader *reader, uint64_t count, const attribute_array *attributes)
{
    static const patan_io_operation operations[] = {PATAN_IO_READ, PATAN_IO_WRITE, PATAN_IO_SYNC, PATAN_IO_OPEN,
                                                    PATAN_IO_CLOSE};
    struct records *records = &reader->location->records;
    uint64_t kind = attribute_value(reader, attributes, ATTRIBUTE_COUNTED);
    uint64_t bytes = MIN(attribute_value(reader, attributes, ATTRIBUTE_BYTES), INT64_MAX);
    uint32_t peer = attribute_value(reader, attributes, ATTRIBUTE_PEER);
    uint64_t operation = (kind & ~(uint64_t)TRAFFIC_IS_COLLECTIVE) - TRAFFIC_FILE;
    if (!reader->is_in_gap)
        return;
    if (kind == TRAFFIC_COLLECTIVES || (kind < TRAFFIC_KINDS && count && peer < reader->trace->processes.count))
        *array_push(&records->gap_traffic) =
            (struct gap_traffic){MIN(count, INT64_MAX), bytes, reader_call(reader), kind, peer};
    else if (operation < G_N_ELEMENTS(operations))
        *array_push(&records->file_accesses) = (struct file_access){
            bytes,
            MIN(count, INT64_MAX),
            reader_call(reader),
            id_map_get(&reader->definitions->file_by_handle, attribute_value(reader, attributes, ATTRIBUTE_FILE)),
            operations[operation],
            .is_collective = kind & TRAFFIC_IS_COLLECTIVE};
}
