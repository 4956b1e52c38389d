/* A location's own definitions, which turn the ids and times in its events into the archive's. All zero changes
 * nothing. */
#pragma once

#include <otf2/OTF2_GeneralDefinitions.h>

#include "analyzer/read/otf2/record_file.h"
#include "analyzer/support/id_map.h"

struct id_mapping {
    ARRAY(uint64_t) ids;
    struct id_map index_by_id; /* Empty if the local ids are the indices. */
};

struct clock_offset {
    uint64_t tick;
    int64_t offset;
    double slope; /* Towards the next one. */
};

struct local_definitions {
    struct id_mapping mappings[OTF2_MAPPING_MAX];
    ARRAY(struct clock_offset) offsets; /* By time. A single one is ignored, as libotf2 does. */
    size_t interval;                    /* The offset that the latest event's time was corrected from. */
};

/* Returns whether the file was whole. Free them either way. */
bool local_definitions_read(struct local_definitions *local, struct record_file *file);
void local_definitions_free(struct local_definitions *local);

/* An id that is not listed stays as it is. */
static inline uint64_t local_definitions_map(const struct local_definitions *local, OTF2_MappingType type, uint64_t id)
{
    const struct id_mapping *mapping = &local->mappings[type];
    if (!mapping->ids.count)
        return id;
    uint64_t index = mapping->index_by_id.count ? id_map_get(&mapping->index_by_id, id) : id;
    return index < mapping->ids.count ? mapping->ids.items[index] : id;
}

uint64_t local_definitions_interpolate(struct local_definitions *local, uint64_t tick);

static inline uint64_t local_definitions_correct(struct local_definitions *local, uint64_t tick)
{
    return local->offsets.count < 2 ? tick : local_definitions_interpolate(local, tick);
}
