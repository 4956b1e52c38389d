/* What a gap says of its MPI operations: their numbers for the matching, and their traffic by call path. */
#include "analyzer/read/events/reader.h"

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
    uint64_t kind = attribute_value(reader, attributes, ATTRIBUTE_COUNTED);
    uint64_t bytes = MIN(attribute_value(reader, attributes, ATTRIBUTE_BYTES), INT64_MAX);
    uint32_t peer = attribute_value(reader, attributes, ATTRIBUTE_PEER);
    if (reader->is_in_gap && count && kind < TRAFFIC_KINDS &&
        (kind == TRAFFIC_COLLECTIVES || peer < reader->trace->processes.count))
        *array_push(&reader->location->records.gap_traffic) =
            (struct gap_traffic){MIN(count, INT64_MAX), bytes, reader_call(reader), kind, peer};
}
