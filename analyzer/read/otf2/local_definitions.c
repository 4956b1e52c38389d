#include "analyzer/read/otf2/local_definitions.h"

#include <math.h>
#include <otf2/OTF2_IdMap.h>

enum { LOCAL_MAPPING_TABLE = 5, LOCAL_CLOCK_OFFSET = 6 };

static void read_mapping(struct local_definitions *local, struct fields *fields)
{
    uint8_t type = fields_u8(fields);
    if (type >= OTF2_MAPPING_MAX)
        return;
    struct id_mapping *mapping = &local->mappings[type];
    uint64_t count = fields_count(fields, sizeof count);
    uint8_t mode = fields_u8(fields);
    if (mapping->ids.count || mode > OTF2_ID_MAP_SPARSE)
        fields_fail(fields);
    for (uint64_t i = 0; i < count && !fields->is_damaged; i++) {
        if (mode == OTF2_ID_MAP_SPARSE)
            id_map_put(&mapping->index_by_id, fields_u64(fields), i);
        *array_push(&mapping->ids) = fields_u64(fields);
    }
}

static void read_offset(struct local_definitions *local, struct fields *fields)
{
    struct clock_offset next = {.tick = fields_fixed(fields, sizeof next.tick)};
    next.offset = (int64_t)fields_u64(fields);
    if (local->offsets.count) {
        struct clock_offset *last = array_last(&local->offsets);
        if (next.tick <= last->tick) {
            fields_fail(fields);
            return;
        }
        last->slope = (double)((__int128)next.offset - last->offset) / (double)(next.tick - last->tick);
    }
    *array_push(&local->offsets) = next;
}

static void read_definition(uint8_t type, struct fields *fields, void *local)
{
    if (type == LOCAL_MAPPING_TABLE)
        read_mapping(local, fields);
    else if (type == LOCAL_CLOCK_OFFSET)
        read_offset(local, fields);
}

bool local_definitions_read(struct local_definitions *local, struct record_file *file)
{
    return record_file_read_definitions(file, read_definition, local);
}

void local_definitions_free(struct local_definitions *local)
{
    for (size_t i = 0; i < OTF2_MAPPING_MAX; i++) {
        array_free(&local->mappings[i].ids);
        id_map_free(&local->mappings[i].index_by_id);
    }
    array_free(&local->offsets);
}

/* The first and the last interval extend outwards. */
uint64_t local_definitions_interpolate(struct local_definitions *local, uint64_t tick)
{
    while (local->interval + 2 < local->offsets.count && local->offsets.items[local->interval + 1].tick < tick)
        local->interval++;
    const struct clock_offset *from = &local->offsets.items[local->interval];
    double drift = rint(from->slope * (double)(int64_t)(tick - from->tick));
    return tick + (uint64_t)from->offset + (uint64_t)(int64_t)CLAMP(drift, -0x1p62, 0x1p62);
}
