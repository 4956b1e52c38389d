#include "recorder/finisher/definitions/pack_buffer.h"

#include "recorder/common/report.h"
#include "recorder/format/journal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DIGEST_SIZE = 32 };

void pack_buffer_put_number(struct pack_buffer *buffer, uint64_t number)
{
    g_byte_array_append(buffer->bytes, (const guint8 *)&number, sizeof number);
}

void pack_buffer_put(struct pack_buffer *buffer, const void *item, size_t size)
{
    static const guint8 padding[JOURNAL_ALIGNMENT];
    pack_buffer_put_number(buffer, size);
    if (size > 0)
        g_byte_array_append(buffer->bytes, item, size);
    g_byte_array_append(buffer->bytes, padding, journal_size_align(size) - size);
}

void pack_buffer_put_key(struct pack_buffer *buffer, const struct id_table *table, uint32_t id)
{
    size_t size;
    const void *key = id_table_get(table, id, &size);
    pack_buffer_put(buffer, key, size);
}

void pack_buffer_put_table(struct pack_buffer *buffer, const struct id_table *table)
{
    pack_buffer_put_number(buffer, id_table_count(table));
    for (uint32_t id = 0; id < id_table_count(table); id++)
        pack_buffer_put_key(buffer, table, id);
}

static const void *pack_buffer_advance(struct pack_buffer *buffer, size_t size)
{
    g_assert(size <= buffer->bytes->len - buffer->position);
    buffer->position += size;
    return buffer->bytes->data + buffer->position - size;
}

uint64_t pack_buffer_take_number(struct pack_buffer *buffer)
{
    return *(const uint64_t *)pack_buffer_advance(buffer, sizeof(uint64_t));
}

const void *pack_buffer_take(struct pack_buffer *buffer, size_t *size)
{
    size_t item_size = pack_buffer_take_number(buffer);
    if (size)
        *size = item_size;
    return pack_buffer_advance(buffer, journal_size_align(item_size));
}

uint32_t pack_buffer_take_key(struct pack_buffer *buffer, struct id_table *table)
{
    size_t size;
    const void *key = pack_buffer_take(buffer, &size);
    return id_table_add(table, key, size);
}

void share_fail(const char *path, const char *reason)
{
    report("cannot write the archive: %s: %s", path, reason);
    _exit(EXIT_FAILURE);
}

void pack_buffer_save(struct pack_buffer *buffer, const char *path)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, buffer->bytes->data, buffer->bytes->len);
    g_byte_array_append(buffer->bytes, (const guint8 *)digest, DIGEST_SIZE);
    GError *error = NULL;
    if (!g_file_set_contents(path, (const char *)buffer->bytes->data, buffer->bytes->len, &error))
        share_fail(path, error->message);
}

struct pack_buffer pack_buffer_load(const char *path)
{
    char *data;
    size_t size;
    GError *error = NULL;
    if (!g_file_get_contents(path, &data, &size, &error))
        share_fail(path, error->message);
    size_t items_size = size - MIN(size, DIGEST_SIZE);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guint8 *)data, items_size);
    if (strcmp(digest, data + items_size) != 0)
        share_fail(path, "it is damaged");
    return (struct pack_buffer){.bytes = g_byte_array_new_take((guint8 *)data, items_size)};
}
