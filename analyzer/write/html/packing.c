#include "analyzer/write/html/tables.h"

#include "analyzer/support/sort.h"
#include "analyzer/write/html/row_code.h"

/* Tables that take more than this when exact are rounded, even though they would fit. */
enum { EXACT_BUDGET = 6000000 };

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
    size_t size;
};

/* Sums come first, as they stand for many rows. A row of slices is as long as many others. */
static double row_weight(const struct table_row *row)
{
    return row->share / row->stride + (row->table == TABLE_SUBTREES || row->table == TABLE_REGIONS);
}

static void packed_add(struct packed *packed, const struct table_row *row, struct row_precision precision)
{
    GString *out = packed->tables[row->table];
    size_t before = out->len;
    g_string_append_printf(out, "%s[%u,%d,%.0f,\"", before ? ",\n" : "", row->metric,
                           row->key == NONE ? -1 : (int)row->key, row->total);
    row_encode(out, row, precision);
    packed->size += g_string_append(out, "\"]")->len - before;
}

/* The rows that matter most get the `fine` precision, until they fill a quarter of the budget. Stops when over it. */
static bool packed_fill(struct packed *packed, const table_row_array *rows, struct row_precision fine,
                        struct row_precision coarse, size_t budget, bool may_exceed)
{
    packed->size = 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        g_string_truncate(packed->tables[table], 0);
    for (size_t i = 0; i < rows->count && (may_exceed || packed->size <= budget); i++)
        packed_add(packed, &rows->items[i], packed->size < budget / 4 ? fine : coarse);
    return packed->size <= budget;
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
    g_string_append_c(page, '}');
}
