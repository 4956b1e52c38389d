#include "recorder/finisher/definitions/id_table.h"

void catalog_init(struct catalog *catalog)
{
    catalog->ids = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    catalog->keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

void catalog_clear(struct catalog *catalog)
{
    g_hash_table_unref(catalog->ids);
    g_ptr_array_unref(catalog->keys);
}

uint32_t catalog_add(struct catalog *catalog, const void *key, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key, size);
    void *id;
    if (!g_hash_table_lookup_extended(catalog->ids, bytes, NULL, &id)) {
        id = GUINT_TO_POINTER(catalog->keys->len);
        g_hash_table_insert(catalog->ids, bytes, id);
        g_ptr_array_add(catalog->keys, g_steal_pointer(&bytes));
    }
    return GPOINTER_TO_UINT(id);
}
