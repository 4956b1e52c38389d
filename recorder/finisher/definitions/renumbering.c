#include "recorder/finisher/definitions/renumbering.h"

void renumbering_init(struct renumbering *renumbering)
{
    for (int type = 0; type < OTF2_MAPPING_MAX; type++)
        renumbering->ids[type] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

void renumbering_clear(struct renumbering *renumbering)
{
    for (int type = 0; type < OTF2_MAPPING_MAX; type++)
        g_array_unref(renumbering->ids[type]);
}

void renumbering_add(struct renumbering *renumbering, OTF2_MappingType type, uint32_t id)
{
    g_array_append_val(renumbering->ids[type], id);
}

uint32_t renumbering_find(const struct renumbering *renumbering, OTF2_MappingType type, uint32_t id)
{
    const GArray *ids = renumbering->ids[type];
    return id < ids->len ? g_array_index(ids, uint32_t, id) : id;
}

uint32_t renumbering_length(const struct renumbering *renumbering)
{
    uint32_t length = 0;
    for (int type = 0; type < OTF2_MAPPING_MAX; type++)
        length = MAX(length, renumbering->ids[type]->len);
    return length;
}

void renumbering_write(const struct renumbering *renumbering, OTF2_DefWriter *writer)
{
    for (int type = 0; type < OTF2_MAPPING_MAX; type++) {
        const GArray *ids = renumbering->ids[type];
        /* There is no map if every id stays as it is. */
        OTF2_IdMap *map = ids->len ? OTF2_IdMap_CreateFromUint32Array(ids->len, (const void *)ids->data, true) : NULL;
        if (map) {
            OTF2_DefWriter_WriteMappingTable(writer, type, map);
            OTF2_IdMap_Free(map);
        }
    }
}
