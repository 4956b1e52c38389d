#include "analyzer/write/html/tables.h"

#include <zlib.h>

#include "analyzer/support/sort.h"
#include "analyzer/write/html/row_code.h"

/* Tables that take more than this when exact are rounded, even though they would fit. */
enum { EXACT_BUDGET = 6000000 };

/* The viewer holds all rows inflated, so those may take only this many times the budget. */
enum { MOST_INFLATION = 8, DEFLATE_STEP = 1 << 16 };

static const struct row_precision exact = {ROW_EXACT_BITS, 1};

/* The first is finer than the three digits that the viewer shows. */
static const struct row_precision levels[] = {{11, 1}, {9, 1}, {8, 1},  {7, 1},  {6, 1},  {5, 1},   {4, 1},    {4, 2},
                                              {4, 4},  {4, 8}, {4, 16}, {4, 32}, {4, 64}, {4, 256}, {4, 65536}};

static const char *const table_names[TABLE_COUNT] = {[TABLE_SEVERITY] = "severity",
                                                     [TABLE_SUBTREES] = "subtrees",
                                                     [TABLE_REGIONS] = "regions",
                                                     [TABLE_SLICES_BY_LOCATION] = "slices_by_location",
                                                     [TABLE_SLICES_BY_CALLPATH] = "slices_by_callpath"};

struct packed {
    GString *tables[TABLE_COUNT];
    z_stream stream;
    byte_array row, deflated;
};

/* Sums come first, as they stand for many rows. A row of slices is as long as many others. */
static double row_weight(const struct table_row *row)
{
    return row->share / row->stride + (row->table == TABLE_SUBTREES || row->table == TABLE_REGIONS);
}

static void packed_deflate(struct packed *packed, int flush)
{
    packed->stream.next_in = (Bytef *)packed->row.items;
    packed->stream.avail_in = packed->row.count;
    do {
        packed->stream.next_out = bytes_extend(&packed->deflated, DEFLATE_STEP);
        packed->stream.avail_out = DEFLATE_STEP;
        deflate(&packed->stream, flush);
        packed->deflated.count -= packed->stream.avail_out;
    } while (!packed->stream.avail_out);
    packed->row.count = 0;
}

static size_t packed_size(const struct packed *packed)
{
    size_t size = MAX(packed->deflated.count / 3 * 4, packed->stream.total_in / MOST_INFLATION);
    for (int table = 0; table < TABLE_COUNT; table++)
        size += packed->tables[table]->len;
    return size;
}

static void packed_add(struct packed *packed, const struct table_row *row, struct row_precision precision)
{
    GString *out = packed->tables[row->table];
    g_string_append_printf(out, "%s[%u,%d,%.0f,%lu]", out->len ? ",\n" : "", row->metric,
                           row->key == NONE ? -1 : (int)row->key, row->total, packed->stream.total_in);
    row_encode(&packed->row, row, precision);
    packed_deflate(packed, Z_NO_FLUSH);
}

/* The rows that matter most get the `fine` precision, until they fill a quarter of the budget. Stops when over it. */
static bool packed_fill(struct packed *packed, const table_row_array *rows, struct row_precision fine,
                        struct row_precision coarse, size_t budget, bool may_exceed)
{
    deflateReset(&packed->stream);
    packed->deflated.count = 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        g_string_truncate(packed->tables[table], 0);
    for (size_t i = 0; i < rows->count && (may_exceed || packed_size(packed) <= budget); i++)
        packed_add(packed, &rows->items[i], packed_size(packed) < budget / 4 ? fine : coarse);
    packed_deflate(packed, Z_FINISH);
    return packed_size(packed) <= budget;
}

static void packed_fill_rounded(struct packed *packed, const table_row_array *rows, size_t budget)
{
    if (packed_fill(packed, rows, levels[0], levels[0], budget, false))
        return;
    size_t too_fine = 0, fitting = G_N_ELEMENTS(levels) - 1, tried = 0;
    while (fitting - too_fine > 1) {
        tried = (too_fine + fitting) / 2;
        if (packed_fill(packed, rows, levels[0], levels[tried], budget, false))
            fitting = tried;
        else
            too_fine = tried;
    }
    if (tried != fitting)
        packed_fill(packed, rows, levels[0], levels[fitting], budget, true);
}

void packing_append(GString *page, table_row_array *rows, size_t budget)
{
    struct packed packed = {0};
    deflateInit(&packed.stream, Z_BEST_SPEED);
    for (int table = 0; table < TABLE_COUNT; table++)
        packed.tables[table] = g_string_new(NULL);
    array_sort(rows, row_weight(a) > row_weight(b));
    if (!packed_fill(&packed, rows, exact, exact, MIN(budget, EXACT_BUDGET), false))
        packed_fill_rounded(&packed, rows, budget);
    for (int table = 0; table < TABLE_COUNT; table++) {
        g_string_append_printf(page, "%s\"%s\":[%s]", table ? ",\n" : "{", table_names[table],
                               packed.tables[table]->str);
        g_string_free(packed.tables[table], true);
    }
    g_autofree char *text = g_base64_encode((guchar *)packed.deflated.items, packed.deflated.count);
    g_string_append(g_string_append(g_string_append(page, ",\n\"rows\":\""), text), "\"}");
    deflateEnd(&packed.stream);
    array_free(&packed.row);
    array_free(&packed.deflated);
}
