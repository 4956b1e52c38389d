/* Numbers distinct keys from 0, in the order in which they first appear. All zeros is an empty table. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct id_table {
    GHashTable *ids;
    GPtrArray *keys;
};

void id_table_clear(struct id_table *table);
uint32_t id_table_add(struct id_table *table, const void *key, size_t size);

static inline uint32_t id_table_count(const struct id_table *table)
{
    return table->keys ? table->keys->len : 0;
}

static inline const void *id_table_get(const struct id_table *table, uint32_t id, size_t *size)
{
    return g_bytes_get_data(table->keys->pdata[id], size);
}
