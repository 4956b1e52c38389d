#include "analyzer/write/html/tables.h"

#include <math.h>

#include "analyzer/support/sort.h"

/* A sum is stored if it saves unpacking this many cells, and this many times its own size. */
enum { SUM_CELLS = 100000, SUM_ROWS = 24 };

/* The whole program is what the viewer shows first, when its code still runs slowly. */
enum { FIRST_SUM_DIVISOR = 8 };

/* What goes into a row: cells or series, which are the metric's and added or its children's and subtracted. */
struct term {
    uint32_t metric, key;
    int sign;
    const struct result_row *row;
    const struct result_series *series;
};

typedef ARRAY(struct term) term_array;

struct builder {
    const struct result *result;
    table_row_array rows;
    int64_t *sums; /* The row in the making, by place; all zero between rows. */
    size_t low, high;
};

static void sums_add(struct builder *builder, size_t place, int64_t value)
{
    builder->sums[place] = (int64_t)((uint64_t)builder->sums[place] + (uint64_t)value);
    builder->low = MIN(builder->low, place);
    builder->high = MAX(builder->high, place + 1);
}

static void sums_add_cells(struct builder *builder, const struct cell *cells, size_t count, int sign)
{
    for (size_t i = 0; i < count; i++)
        sums_add(builder, cells[i].location, sign * cells[i].value);
}

/* Adds the row, with the sums as its cells if it has none. */
static void row_finish(struct builder *builder, struct table_row row)
{
    for (size_t place = builder->low; place < builder->high; place++) {
        if (builder->sums[place])
            *array_push(&row.cells) = (struct cell){.location = place, .value = builder->sums[place]};
        builder->sums[place] = 0;
    }
    builder->low = SIZE_MAX;
    builder->high = 0;
    array_each (cell, &row.cells)
        row.total += (double)cell->value;
    if (row.cells.count)
        *array_push(&builder->rows) = row;
}

static void terms_add(term_array *terms, const struct result *result, struct term term)
{
    term.sign = 1;
    *array_push(terms) = term;
    term.metric = result->metrics.items[term.metric].parent;
    term.sign = -1;
    if (term.metric != NONE)
        *array_push(terms) = term;
}

static bool term_precedes(const struct term *a, const struct term *b)
{
    return a->metric != b->metric ? a->metric < b->metric : a->key < b->key;
}

/* Adds rows of this shape, by metric and key, and frees the terms. A series stands for `group_size` locations. */
static void terms_combine(struct builder *builder, term_array *terms, struct table_row shape, uint32_t group_size)
{
    array_sort(terms, term_precedes(a, b));
    for (size_t first = 0, end = 0; first < terms->count; first = end) {
        const struct term *head = &terms->items[first];
        struct table_row row = shape;
        row.metric = head->metric;
        row.key = head->key;
        while (end < terms->count && !term_precedes(head, &terms->items[end]))
            end++;
        if (end - first == 1 && head->row && head->sign > 0)
            row.cells = (cell_array){.items = (struct cell *)head->row->cells, .count = head->row->count};
        for (const struct term *term = head; !row.cells.count && term < terms->items + end; term++) {
            if (term->row)
                sums_add_cells(builder, term->row->cells, term->row->count, term->sign);
            for (size_t slice = 0; term->series && slice < row.stride; slice++)
                sums_add(builder, (size_t)(term->series->location / group_size) * row.stride + slice,
                         term->sign * term->series->values[slice]);
        }
        row_finish(builder, row);
    }
    array_free(terms);
}

static void add_slices(struct builder *builder, enum table table, const struct result_series *series, size_t count,
                       uint32_t group_size)
{
    const struct result *result = builder->result;
    term_array terms = {0};
    for (size_t i = 0; i < count; i++)
        terms_add(&terms, result,
                  (struct term){.metric = series[i].metric, .key = series[i].callpath, .series = &series[i]});
    uint32_t width = (result->locations.count + group_size - 1) / group_size;
    terms_combine(builder, &terms, (struct table_row){.table = table, .width = width, .stride = result->slices.count},
                  group_size);
}

static bool callpath_is_within(const struct result *result, uint32_t callpath, uint32_t top)
{
    while (top != NONE && callpath != NONE && callpath > top)
        callpath = result->callpaths.items[callpath].parent;
    return top == NONE || callpath == top;
}

/* Sums those of one metric's rows, from `first` to before `end`, that belong to a subtree or a region. */
static void add_sum(struct builder *builder, size_t first, size_t end, enum table table, uint32_t key)
{
    const struct result *result = builder->result;
    for (const struct table_row *row = builder->rows.items + first; row < builder->rows.items + end; row++) {
        if (table == TABLE_REGIONS ? result->callpaths.items[row->key].region == key
                                   : callpath_is_within(result, row->key, key))
            sums_add_cells(builder, row->cells.items, row->cells.count, 1);
    }
    row_finish(builder, (struct table_row){.table = table,
                                           .metric = builder->rows.items[first].metric,
                                           .key = key,
                                           .width = result->locations.count,
                                           .stride = 1});
}

static void add_sums(struct builder *builder, size_t first, size_t end)
{
    const struct result *result = builder->result;
    size_t limit = MAX(SUM_CELLS, SUM_ROWS * result->locations.count), all_cells = 0;
    size_t region_count = json_array_size(json_object_get(result->fields, "regions"));
    g_autofree size_t *subtree_cells = g_new0(size_t, result->callpaths.count);
    g_autofree size_t *region_cells = g_new0(size_t, region_count);
    for (const struct table_row *row = builder->rows.items + first; row < builder->rows.items + end; row++) {
        subtree_cells[row->key] = row->cells.count;
        region_cells[result->callpaths.items[row->key].region] += row->cells.count;
    }
    for (uint32_t callpath = result->callpaths.count; callpath-- > 0;) {
        if (subtree_cells[callpath] > limit) {
            add_sum(builder, first, end, TABLE_SUBTREES, callpath);
            subtree_cells[callpath] = result->locations.count;
        }
        uint32_t parent = result->callpaths.items[callpath].parent;
        *(parent == NONE ? &all_cells : &subtree_cells[parent]) += subtree_cells[callpath];
    }
    if (all_cells > limit / FIRST_SUM_DIVISOR)
        add_sum(builder, first, end, TABLE_SUBTREES, NONE);
    for (uint32_t region = 0; region < region_count; region++) {
        if (region_cells[region] > limit)
            add_sum(builder, first, end, TABLE_REGIONS, region);
    }
}

static void add_severities(struct builder *builder)
{
    const struct result *result = builder->result;
    term_array terms = {0};
    array_each (row, &result->rows)
        terms_add(&terms, result, (struct term){.metric = row->metric, .key = row->callpath, .row = row});
    terms_combine(builder, &terms,
                  (struct table_row){.table = TABLE_SEVERITY, .width = result->locations.count, .stride = 1}, 1);
    for (size_t first = 0, end = 0, count = builder->rows.count; first < count; first = end) {
        while (end < count && builder->rows.items[end].metric == builder->rows.items[first].metric)
            end++;
        add_sums(builder, first, end);
    }
}

static uint32_t metric_root(const struct result *result, uint32_t metric)
{
    while (result->metrics.items[metric].parent != NONE)
        metric = result->metrics.items[metric].parent;
    return metric;
}

static void set_shares(table_row_array *rows, const struct result *result)
{
    g_autofree double *totals = g_new0(double, result->metrics.count);
    array_each (row, rows)
        totals[metric_root(result, row->metric)] += row->table == TABLE_SEVERITY ? fabs(row->total) : 0;
    array_each (row, rows)
        row->share = fabs(row->total) / fmax(1, totals[metric_root(result, row->metric)]);
}

table_row_array tables_build(const struct result *result)
{
    const struct result_slices *slices = &result->slices;
    g_autofree int64_t *sums = g_new0(int64_t, result->locations.count * MAX(1, slices->count));
    struct builder builder = {.result = result, .sums = sums, .low = SIZE_MAX};
    add_severities(&builder);
    if (slices->count) {
        add_slices(&builder, TABLE_SLICES_BY_LOCATION, slices->by_location.items, slices->by_location.count, 1);
        add_slices(&builder, TABLE_SLICES_BY_CALLPATH, slices->by_callpath.items, slices->by_callpath.count,
                   slices->group_size);
    }
    set_shares(&builder.rows, result);
    return builder.rows;
}

void tables_free(table_row_array *rows)
{
    array_each (row, rows) {
        if (row->cells.capacity)
            array_free(&row->cells);
    }
    array_free(rows);
}
