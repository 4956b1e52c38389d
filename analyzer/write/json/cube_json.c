/* Lists have an item to a line, so that the file can be read with grep and diff. */
#include "analyzer/write/writers.h"

#include "analyzer/support/parallel.h"
#include "analyzer/write/json/json_text.h"

enum { VALUES_PER_PIECE = 1 << 15 };

struct writer;

typedef void item_printer(byte_array *text, const struct writer *writer, const void *item);

/* A stretch of the file that one thread prints: some items of a list, after whatever text it has already. */
struct piece {
    byte_array text;
    item_printer *print;
    const char *items;
    size_t item_size, count;
    bool starts_list;
};

struct writer {
    FILE *file;
    const struct result *result;
    GPtrArray *quoted_ids;
    ARRAY(struct piece) pieces;
};

static void print_field(byte_array *text, G_GNUC_UNUSED const struct writer *writer, const void *iterator)
{
    const char *key = json_object_iter_key((void *)iterator);
    const json_t *value = json_object_iter_value((void *)iterator);
    json_auto_t *name = json_string(key);
    json_text_append(text, name, false);
    text_put(text, ": ");
    if (json_is_array(value)) {
        text_put(text, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_put(text, i ? ",\n  " : "\n  ");
            json_text_append(text, json_array_get(value, i), false);
        }
        text_put(text, "]");
    } else {
        json_text_append(text, value, strcmp(key, "timeline") == 0 || strcmp(key, "messages") == 0);
    }
    text_put(text, ",\n");
}

static inline void number_put(byte_array *text, int64_t value, bool is_time, char ending)
{
    array_reserve(text, text->count + LONGEST_VALUE + 1);
    char *end = value_print(text->items + text->count, value, is_time);
    *end++ = ending;
    text->count = end - text->items;
}

static void row_begin(byte_array *text, const struct writer *writer, uint32_t metric, uint32_t callpath)
{
    text_put(text, "\n  {\"metric\": ");
    text_put(text, writer->quoted_ids->pdata[metric]);
    text_put(text, callpath == NONE ? "," : ", \"callpath\": ");
    if (callpath != NONE)
        number_put(text, callpath, false, ',');
}

static void print_row(byte_array *text, const struct writer *writer, const void *item)
{
    const struct result_row *row = item;
    bool is_time = writer->result->metrics.items[row->metric].is_time;
    row_begin(text, writer, row->metric, row->callpath);
    text_put(text, " \"locations\": [");
    for (size_t i = 0; i < row->count; i++)
        number_put(text, row->cells[i].location, false, i + 1 < row->count ? ',' : ']');
    text_put(text, ", \"values\": [");
    for (size_t i = 0; i < row->count; i++)
        number_put(text, row->cells[i].value, is_time, i + 1 < row->count ? ',' : ']');
    text_put(text, "}");
}

static void print_series(byte_array *text, const struct writer *writer, const void *item)
{
    const struct result_series *series = item;
    bool is_time = writer->result->metrics.items[series->metric].is_time;
    uint32_t count = writer->result->slices.count;
    row_begin(text, writer, series->metric, series->callpath);
    text_put(text, " \"location\": ");
    number_put(text, series->location, false, ',');
    text_put(text, " \"values\": [");
    array_reserve(text, text->count + (size_t)count * (LONGEST_VALUE + 1));
    char *end = text->items + text->count;
    for (const int64_t *value = series->values, *last = value + count; value < last; value++) {
        if (*value)
            end = value_print(end, *value, is_time);
        else
            *end++ = '0';
        *end++ = ',';
    }
    text->count = end - 1 - text->items;
    text_put(text, "]}");
}

static void piece_print(uint32_t index, void *context)
{
    const struct writer *writer = context;
    /* A copy, since neighbouring pieces share cache lines. */
    struct piece piece = writer->pieces.items[index];
    for (size_t i = 0; i < piece.count; i++) {
        if (i || !piece.starts_list)
            text_put(&piece.text, ",");
        piece.print(&piece.text, writer, piece.items + i * piece.item_size);
    }
    writer->pieces.items[index].text = piece.text;
}

static void piece_write(uint32_t index, void *context)
{
    struct writer *writer = context;
    byte_array *text = &writer->pieces.items[index].text;
    fwrite(text->items, 1, text->count, writer->file);
    array_free(text);
}

static void plan_text(struct writer *writer, const char *text)
{
    *array_push(&writer->pieces) = (struct piece){0};
    text_put(&array_last(&writer->pieces)->text, text);
}

static void plan_fields(struct writer *writer, json_t *object)
{
    for (void *field = json_object_iter(object); field; field = json_object_iter_next(object, field))
        if (strcmp(json_object_iter_key(field), "slices") != 0)
            *array_push(&writer->pieces) =
                (struct piece){.print = print_field, .items = field, .count = 1, .starts_list = true};
}

static void plan_list(struct writer *writer, item_printer *print, const void *items, size_t item_size, size_t count,
                      size_t most_values)
{
    size_t per_piece = VALUES_PER_PIECE / (most_values + 1) + 1;
    for (size_t first = 0; first < count; first += per_piece)
        *array_push(&writer->pieces) = (struct piece){
            {0}, print, (const char *)items + first * item_size, item_size, MIN(per_piece, count - first), first == 0};
}

static void plan_series(struct writer *writer, const char *opening, const series_array *list)
{
    plan_text(writer, opening);
    plan_list(writer, print_series, list->items, sizeof *list->items, list->count, writer->result->slices.count);
}

static void plan_file(struct writer *writer)
{
    const struct result *result = writer->result;
    plan_text(writer, "{");
    plan_fields(writer, result->fields);
    plan_text(writer, "\"severity\": [");
    plan_list(writer, print_row, result->rows.items, sizeof *result->rows.items, result->rows.count,
              result->locations.count);
    if (result->slices.count) {
        plan_text(writer, "],\n\"slices\": {");
        plan_fields(writer, json_object_get(result->fields, "slices"));
        plan_series(writer, "\"by_callpath\": [", &result->slices.by_callpath);
        plan_series(writer, "],\n\"by_location\": [", &result->slices.by_location);
    }
    plan_text(writer, result->slices.count ? "]}}\n" : "]}\n");
}

bool cube_json_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) quoted_ids = g_ptr_array_new_with_free_func(free);
    array_each (metric, &result->metrics) {
        json_auto_t *id = json_string(metric->id);
        g_ptr_array_add(quoted_ids, json_dumps(id, JSON_ENCODE_ANY));
    }
    struct writer writer = {.file = file, .result = result, .quoted_ids = quoted_ids};
    plan_file(&writer);
    parallel_for_ordered(result->threads, writer.pieces.count, piece_print, piece_write, &writer);
    array_free(&writer.pieces);
    return true;
}
