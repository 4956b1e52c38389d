#include "recorder/finisher/definitions/id_table.h"

void id_table_clear(struct id_table *table)
{
    g_clear_pointer(&table->ids, g_hash_table_unref);
    g_clear_pointer(&table->keys, g_ptr_array_unref);
}

uint32_t id_table_add(struct id_table *table, const void *key, size_t size)
{
    if (!table->keys) {
        table->ids = g_hash_table_new(g_bytes_hash, g_bytes_equal);
        table->keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    }
    g_autoptr(GBytes) bytes = g_bytes_new(key, size);
    void *id;
    if (!g_hash_table_lookup_extended(table->ids, bytes, NULL, &id)) {
        id = GUINT_TO_POINTER(table->keys->len);
        g_hash_table_insert(table->ids, bytes, id);
        g_ptr_array_add(table->keys, g_steal_pointer(&bytes));
    }
    return GPOINTER_TO_UINT(id);
}
