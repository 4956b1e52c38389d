/*
 * The numbers that the viewer needs, as rows of a metric's own values: without its child metrics, which the viewer adds
 * again. Most parents have nothing of their own, and so no rows.
 */
#pragma once

#include "analyzer/result/result.h"

enum table {
    TABLE_SEVERITY, /* By call path. */
    /* Sums that would take the viewer too long: of a call path with its callees (NONE for all), and of a region. */
    TABLE_SUBTREES,
    TABLE_REGIONS,
    TABLE_SLICES_BY_LOCATION, /* One row for a metric. */
    TABLE_SLICES_BY_CALLPATH,
    TABLE_COUNT
};

/* A cell's `location` is its place in the row: location * stride + slice. Cells ascend, and none is zero. */
struct table_row {
    enum table table;
    uint32_t metric, key;
    uint32_t width, stride; /* The numbers of locations and of slices. */
    cell_array cells;       /* Without a capacity, they are the result's. */
    double total;
    double share; /* Of the whole metric tree that the row belongs to. */
};

typedef ARRAY(struct table_row) table_row_array;

table_row_array tables_build(const struct result *result);
void tables_free(table_row_array *rows);

/*
 * Fits the tables into the page with as little loss as their size allows, as {"table": [[metric, key, total, offset],
 * ...], ..., "rows": "..."}. The rows are one zlib stream in base64. The totals are always exact. Reorders the rows.
 */
void packing_append(GString *page, table_row_array *rows, size_t budget);
