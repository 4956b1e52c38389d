#include "recorder/finisher/definitions/pack_buffer.h"

#include "recorder/common/report.h"
#include "recorder/format/journal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DIGEST_SIZE = 32 };

void parcel_put_number(struct parcel *parcel, uint64_t number)
{
    g_byte_array_append(parcel->bytes, (const guint8 *)&number, sizeof number);
}

void parcel_put(struct parcel *parcel, const void *item, size_t size)
{
    static const guint8 padding[JOURNAL_ALIGNMENT];
    parcel_put_number(parcel, size);
    if (size > 0)
        g_byte_array_append(parcel->bytes, item, size);
    g_byte_array_append(parcel->bytes, padding, journal_size_align(size) - size);
}

void parcel_put_catalog(struct parcel *parcel, const struct catalog *catalog)
{
    parcel_put_number(parcel, catalog_count(catalog));
    for (uint32_t id = 0; id < catalog_count(catalog); id++) {
        size_t size;
        const void *key = catalog_get(catalog, id, &size);
        parcel_put(parcel, key, size);
    }
}

static const void *parcel_advance(struct parcel *parcel, size_t size)
{
    g_assert(size <= parcel->bytes->len - parcel->position);
    parcel->position += size;
    return parcel->bytes->data + parcel->position - size;
}

uint64_t parcel_take_number(struct parcel *parcel)
{
    return *(const uint64_t *)parcel_advance(parcel, sizeof(uint64_t));
}

const void *parcel_take(struct parcel *parcel, size_t *size)
{
    size_t item_size = parcel_take_number(parcel);
    if (size)
        *size = item_size;
    return parcel_advance(parcel, journal_size_align(item_size));
}

struct parcel parcel_new(void)
{
    return (struct parcel){.bytes = g_byte_array_new()};
}

void parcel_clear(struct parcel *parcel)
{
    g_byte_array_unref(parcel->bytes);
}

static G_NORETURN void parcel_fail(const char *path, const char *reason)
{
    report("cannot write the archive: %s: %s", path, reason);
    _exit(EXIT_FAILURE);
}

void parcel_save(struct parcel *parcel, const char *path)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, parcel->bytes->data, parcel->bytes->len);
    g_byte_array_append(parcel->bytes, (const guint8 *)digest, DIGEST_SIZE);
    GError *error = NULL;
    if (!g_file_set_contents(path, (const char *)parcel->bytes->data, parcel->bytes->len, &error))
        parcel_fail(path, error->message);
}

struct parcel parcel_load(const char *path)
{
    char *data;
    size_t size;
    GError *error = NULL;
    if (!g_file_get_contents(path, &data, &size, &error))
        parcel_fail(path, error->message);
    size_t items_size = size - MIN(size, DIGEST_SIZE);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guint8 *)data, items_size);
    if (strcmp(digest, data + items_size) != 0)
        parcel_fail(path, "it is damaged");
    return (struct parcel){.bytes = g_byte_array_new_take((guint8 *)data, items_size)};
}
