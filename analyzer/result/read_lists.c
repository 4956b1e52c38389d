/* The severities and the series of the slices, which are nearly all of a large file. */
#include <string.h>

#include "analyzer/result/read_parts.h"
#include "analyzer/support/sort.h"

enum { SECOND_DIGITS = 9 };
enum key { KEY_METRIC, KEY_CALLPATH, KEY_LOCATION, KEY_LOCATIONS, KEY_VALUES, KEY_COUNT };
static const char *const key_names[KEY_COUNT] = {"metric", "callpath", "location", "locations", "values"};

struct list_reader {
    struct result *result;
    int64_t *totals;    /* Of the present list, by metric. They must fit, so that no sum of an output can overflow. */
    bool has_callpaths; /* Whether the present list of series is by call path. */
    /* The present item. */
    unsigned keys; /* A bit for each that it has. */
    uint32_t metric, callpath, location;
    ARRAY(uint32_t) locations;
    ARRAY(int64_t) values;
    struct scanner values_start; /* They are read last, since the metric gives their unit. */
};

static bool read_index(struct scanner *scanner, const char *noun, size_t count, uint32_t *index)
{
    int64_t number = 0;
    if (!scan_amount(scanner, 0, &number))
        return false;
    *index = (uint32_t)number;
    return (uint64_t)number < count || scan_fail(scanner, "there is no %s %" G_GINT64_FORMAT, noun, number);
}

static bool read_location(struct scanner *scanner, void *context)
{
    struct list_reader *reader = context;
    return read_index(scanner, "location", reader->result->locations.count, array_push(&reader->locations));
}

static bool read_value(struct scanner *scanner, void *context)
{
    struct list_reader *reader = context;
    int64_t *value = array_push(&reader->values), *total = &reader->totals[reader->metric];
    return scan_amount(scanner, reader->result->metrics.items[reader->metric].is_time ? SECOND_DIGITS : 0, value) &&
           (!__builtin_add_overflow(*total, *value, total) || scan_fail(scanner, "a metric's sum is too large"));
}

static bool read_metric(struct scanner *scanner, struct list_reader *reader)
{
    json_auto_t *id = scan_value(scanner);
    if (!json_is_string(id))
        return id && scan_fail(scanner, "\"metric\" is not a string");
    reader->metric = result_find_metric(reader->result, json_string_value(id));
    return reader->metric != NONE || scan_fail(scanner, "there is no metric \"%.80s\"", json_string_value(id));
}

static bool read_member(struct scanner *scanner, const char *name, void *context)
{
    struct list_reader *reader = context;
    enum key key = 0;
    while (key < KEY_COUNT && strcmp(name, key_names[key]) != 0)
        key++;
    if (key < KEY_COUNT && reader->keys & 1U << key)
        return scan_fail(scanner, "\"%s\" is given twice", name);
    reader->keys |= 1U << key;
    switch (key) {
    case KEY_METRIC:
        return read_metric(scanner, reader);
    case KEY_CALLPATH:
        return read_index(scanner, "call path", reader->result->callpaths.count, &reader->callpath);
    case KEY_LOCATION:
        return read_index(scanner, "location", reader->result->locations.count, &reader->location);
    case KEY_LOCATIONS:
        return scan_list(scanner, read_location, reader);
    case KEY_VALUES:
        reader->values_start = *scanner;
        return scan_skip_list(scanner);
    default: {
        json_auto_t *ignored = scan_value(scanner);
        return ignored != NULL;
    }
    }
}

static bool read_item(struct scanner *scanner, struct list_reader *reader, unsigned needed_keys)
{
    reader->keys = reader->locations.count = reader->values.count = 0;
    if (!scan_object(scanner, read_member, reader))
        return false;
    for (enum key key = 0; key < KEY_COUNT; key++)
        if ((needed_keys | 1U << KEY_METRIC | 1U << KEY_VALUES) & ~reader->keys & 1U << key)
            return scan_fail(scanner, "\"%s\" is missing", key_names[key]);
    return scan_list(&reader->values_start, read_value, reader);
}

static bool read_row(struct scanner *scanner, void *context)
{
    struct list_reader *reader = context;
    cell_array *cells = &reader->result->stored_cells;
    if (!read_item(scanner, reader, 1U << KEY_CALLPATH | 1U << KEY_LOCATIONS))
        return false;
    if (reader->values.count != reader->locations.count)
        return scan_fail(scanner, "\"values\" has %zu items and \"locations\" has %zu", reader->values.count,
                         reader->locations.count);
    size_t first = cells->count;
    for (size_t i = 0; i < reader->values.count; i++)
        if (reader->values.items[i])
            *array_push(cells) = (struct cell){reader->metric, reader->locations.items[i], reader->values.items[i]};
    if (cells->count == first)
        return true;
    sort_stable(cells->items + first, cells->count - first, a->location < b->location);
    for (size_t i = first + 1; i < cells->count; i++)
        if (cells->items[i].location == cells->items[i - 1].location)
            return scan_fail(scanner, "location %u is given twice", cells->items[i].location);
    *array_push(&reader->result->rows) =
        (struct result_row){.metric = reader->metric, .callpath = reader->callpath, .count = cells->count - first};
    return true;
}

static bool read_series(struct scanner *scanner, void *context)
{
    struct list_reader *reader = context;
    struct result_slices *slices = &reader->result->slices;
    if (!read_item(scanner, reader, 1U << KEY_LOCATION | (reader->has_callpaths ? 1U << KEY_CALLPATH : 0)))
        return false;
    if (reader->values.count != slices->count)
        return scan_fail(scanner, "\"values\" has %zu items, but there are %u slices", reader->values.count,
                         slices->count);
    if (reader->has_callpaths && reader->location % slices->group_size)
        return scan_fail(scanner, "location %u is not the first of a group", reader->location);
    array_each (value, &reader->values)
        *array_push(&reader->result->stored_values) = *value;
    *(reader->has_callpaths ? array_push(&slices->by_callpath) : array_push(&slices->by_location)) =
        (struct result_series){reader->metric, reader->has_callpaths ? reader->callpath : NONE, reader->location, NULL};
    return true;
}

static bool read_list(struct list_reader *reader, struct scanner *start, scan_item *item, bool has_callpaths)
{
    g_autofree int64_t *totals = g_new0(int64_t, reader->result->metrics.count);
    reader->totals = totals;
    reader->has_callpaths = has_callpaths;
    return !start->at || scan_list(start, item, reader);
}

static bool read_bounds(struct result *result, GError **error)
{
    const json_t *slices = json_object_get(result->fields, "slices"), *bounds = json_object_get(slices, "bounds");
    json_int_t group_size = json_integer_value(json_object_get(slices, "group_size"));
    if (!slices)
        return true;
    if (json_array_size(bounds) < 2 || group_size < 1 || group_size > UINT32_MAX)
        return fail(error, ".slices needs two or more bounds and a positive group_size");
    for (size_t i = 1; i < json_array_size(bounds); i++)
        if (json_number_value(json_array_get(bounds, i)) < json_number_value(json_array_get(bounds, i - 1)))
            return fail(error, ".slices.bounds[%zu] is earlier than the bound before it", i);
    result->slices.count = (uint32_t)json_array_size(bounds) - 1;
    result->slices.group_size = (uint32_t)group_size;
    return true;
}

static bool row_before(const struct result_row *a, const struct result_row *b)
{
    return a->metric != b->metric ? a->metric < b->metric : a->callpath < b->callpath;
}

static bool series_before(const struct result_series *a, const struct result_series *b)
{
    if (a->metric != b->metric)
        return a->metric < b->metric;
    return a->callpath != b->callpath ? a->callpath < b->callpath : a->location < b->location;
}

/* The stored arrays move while they grow, so nothing can point into them until all is read. */
static bool finish_rows(struct result *result, GError **error)
{
    const struct cell *next = result->stored_cells.items;
    array_each (row, &result->rows) {
        row->cells = next;
        next += row->count;
    }
    array_sort(&result->rows, row_before(a, b));
    array_each (row, &result->rows)
        if (row > result->rows.items && !row_before(row - 1, row))
            return fail(error, ".severity has metric \"%.80s\" at call path %u twice",
                        result->metrics.items[row->metric].id, row->callpath);
    return true;
}

static bool finish_series(const struct result *result, struct result_series *series, size_t count, size_t stored_before,
                          GError **error)
{
    for (size_t i = 0; i < count; i++)
        series[i].values = result->stored_values.items + (stored_before + i) * result->slices.count;
    sort_stable(series, count, series_before(a, b));
    for (size_t i = 1; i < count; i++)
        if (!series_before(&series[i - 1], &series[i]))
            return fail(error, ".slices has a series of metric \"%.80s\" at location %u twice",
                        result->metrics.items[series[i].metric].id, series[i].location);
    return true;
}

bool read_long_lists(struct result *result, struct long_lists *lists, GError **error)
{
    struct list_reader reader = {.result = result};
    bool is_read = read_bounds(result, error) && read_list(&reader, &lists->severity, read_row, true) &&
                   read_list(&reader, &lists->by_callpath, read_series, true) &&
                   read_list(&reader, &lists->by_location, read_series, false);
    array_free(&reader.locations);
    array_free(&reader.values);
    struct result_slices *slices = &result->slices;
    return is_read && finish_rows(result, error) &&
           finish_series(result, slices->by_callpath.items, slices->by_callpath.count, 0, error) &&
           finish_series(result, slices->by_location.items, slices->by_location.count, slices->by_callpath.count,
                         error);
}
