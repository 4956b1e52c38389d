/*
 * A .cubex is a tar archive of anchor.xml and, for each metric that has values, N.index and N.data. The index lists
 * call paths; the data hold a row for each of those, with eight bytes for every location.
 */
#include "analyzer/write/writers.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "analyzer/support/failure.h"
#include "analyzer/support/sort.h"
#include "analyzer/write/cubex/cubex_anchor.h"

#define INDEX_MARK "CUBEX.INDEX"
#define DATA_MARK "CUBEX.DATA"

union stored_value {
    double seconds;
    uint64_t count;
};

struct cubex {
    struct archive *tar;
    const struct result *result;
    struct cubex_numbers numbers;
    ARRAY(const struct result_row *) rows; /* Of one metric. */
};

/* Entries have no date, so that the same result gives the same file. */
static bool start_entry(struct archive *tar, const char *name, size_t size)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    int status = archive_write_header(tar, entry);
    archive_entry_free(entry);
    return status == ARCHIVE_OK;
}

static bool put(struct archive *tar, const void *bytes, size_t size)
{
    return archive_write_data(tar, bytes, size) == (la_ssize_t)size;
}

static bool write_index(const struct cubex *cubex, uint32_t metric)
{
    enum { SPARSE = 1 };
    /* The 1 tells a reader our byte order. */
    const struct __attribute__((packed)) {
        char mark[sizeof INDEX_MARK - 1];
        uint32_t one;
        uint16_t version;
        uint8_t format;
        uint32_t count;
    } header = {INDEX_MARK, 1, 0, SPARSE, (uint32_t)cubex->rows.count};
    g_autofree char *name = g_strdup_printf("%u.index", cubex->numbers.metrics[metric]);
    bool ok = start_entry(cubex->tar, name, sizeof header + cubex->rows.count * sizeof(uint32_t)) &&
              put(cubex->tar, &header, sizeof header);
    array_each (row, &cubex->rows)
        ok = ok && put(cubex->tar, &cubex->numbers.callpaths[(*row)->callpath], sizeof(uint32_t));
    return ok;
}

static bool write_data(const struct cubex *cubex, uint32_t metric)
{
    size_t row_size = cubex->result->locations.count * sizeof(union stored_value);
    g_autofree union stored_value *values = g_malloc(row_size);
    g_autofree char *name = g_strdup_printf("%u.data", cubex->numbers.metrics[metric]);
    bool ok = start_entry(cubex->tar, name, strlen(DATA_MARK) + cubex->rows.count * row_size) &&
              put(cubex->tar, DATA_MARK, strlen(DATA_MARK));
    for (size_t i = 0; ok && i < cubex->rows.count; i++) {
        const struct result_row *row = cubex->rows.items[i];
        memset(values, 0, row_size);
        for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
            union stored_value *value = &values[cubex->numbers.locations[cell->location]];
            if (cubex->result->metrics.items[metric].is_time)
                value->seconds = (double)cell->value / PATAN_SECOND;
            else
                value->count = (uint64_t)cell->value;
        }
        ok = put(cubex->tar, values, row_size);
    }
    return ok;
}

static bool write_metrics(struct cubex *cubex)
{
    array_each (row, &cubex->result->rows) {
        *array_push(&cubex->rows) = row;
        if (row != array_last(&cubex->result->rows) && row[1].metric == row->metric)
            continue;
        array_sort(&cubex->rows, cubex->numbers.callpaths[(*a)->callpath] < cubex->numbers.callpaths[(*b)->callpath]);
        if (!write_index(cubex, row->metric) || !write_data(cubex, row->metric))
            return false;
        cubex->rows.count = 0;
    }
    return true;
}

bool cubex_write(FILE *file, const struct result *result, GError **error)
{
    g_autofree uint32_t *metrics = g_new(uint32_t, result->metrics.count);
    g_autofree uint32_t *callpaths = g_new(uint32_t, result->callpaths.count);
    g_autofree uint32_t *locations = g_new(uint32_t, result->locations.count);
    struct cubex cubex = {.result = result, .numbers = {metrics, callpaths, locations}};
    g_autoptr(GString) anchor = cubex_anchor_render(result, &cubex.numbers);

    struct archive *tar = cubex.tar = archive_write_new();
    bool ok = archive_write_set_format_ustar(tar) == ARCHIVE_OK && archive_write_open_FILE(tar, file) == ARCHIVE_OK &&
              start_entry(tar, "anchor.xml", anchor->len) && put(tar, anchor->str, anchor->len) &&
              write_metrics(&cubex) && archive_write_close(tar) == ARCHIVE_OK;
    if (!ok && archive_errno(tar) == ERANGE)
        fail(error, "a metric's values exceed the 8 GiB that the format holds");
    else if (!ok)
        fail(error, "%s", g_strerror(archive_errno(tar)));
    archive_write_free(tar);
    array_free(&cubex.rows);
    return ok;
}
