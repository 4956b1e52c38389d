/* Numbers distinct keys from 0, in the order in which they first appear. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct catalog {
    GHashTable *ids;
    GPtrArray *keys;
};

void catalog_init(struct catalog *catalog);
void catalog_clear(struct catalog *catalog);
uint32_t catalog_add(struct catalog *catalog, const void *key, size_t size);

static inline uint32_t catalog_count(const struct catalog *catalog)
{
    return catalog->keys->len;
}

static inline const void *catalog_get(const struct catalog *catalog, uint32_t id, size_t *size)
{
    return g_bytes_get_data(catalog->keys->pdata[id], size);
}
