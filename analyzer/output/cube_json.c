/* Lists have an item to a line, so that the file can be read with grep and diff. */
#include "analyzer/output/cube_json.h"

#include "analyzer/output/json_text.h"

enum { BUFFER_SIZE = 1 << 18 };

struct writer {
    FILE *file;
    const struct result *result;
    byte_array text;
    GPtrArray *quoted_ids;
};

static void writer_flush(struct writer *writer, size_t least)
{
    if (writer->text.count >= least) {
        fwrite(writer->text.items, 1, writer->text.count, writer->file);
        writer->text.count = 0;
    }
}

static void write_field(struct writer *writer, const char *key, const json_t *value)
{
    byte_array *text = &writer->text;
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
    writer_flush(writer, BUFFER_SIZE);
}

static inline void number_put(byte_array *text, int64_t value, bool is_time, char ending)
{
    array_reserve(text, text->count + LONGEST_VALUE + 1);
    char *end = value_print(text->items + text->count, value, is_time);
    *end++ = ending;
    text->count = end - text->items;
}

static void row_begin(struct writer *writer, bool is_first, uint32_t metric, uint32_t callpath)
{
    writer_flush(writer, BUFFER_SIZE);
    text_put(&writer->text, is_first ? "\n  {\"metric\": " : ",\n  {\"metric\": ");
    text_put(&writer->text, writer->quoted_ids->pdata[metric]);
    text_put(&writer->text, callpath == NONE ? "," : ", \"callpath\": ");
    if (callpath != NONE)
        number_put(&writer->text, callpath, false, ',');
}

static void write_severity(struct writer *writer)
{
    const struct result *result = writer->result;
    byte_array *text = &writer->text;
    text_put(text, "\"severity\": [");
    array_each (row, &result->rows) {
        row_begin(writer, row == result->rows.items, row->metric, row->callpath);
        text_put(text, " \"locations\": [");
        for (size_t i = 0; i < row->count; i++)
            number_put(text, row->cells[i].location, false, i + 1 < row->count ? ',' : ']');
        text_put(text, ", \"values\": [");
        for (size_t i = 0; i < row->count; i++)
            number_put(text, row->cells[i].value, result->metrics.items[row->metric].is_time,
                       i + 1 < row->count ? ',' : ']');
        text_put(text, "}");
    }
    text_put(text, "]");
}

static void write_series(struct writer *writer, const series_array *list)
{
    const struct result *result = writer->result;
    byte_array *text = &writer->text;
    array_each (series, list) {
        bool is_time = result->metrics.items[series->metric].is_time;
        row_begin(writer, series == list->items, series->metric, series->callpath);
        text_put(text, " \"location\": ");
        number_put(text, series->location, false, ',');
        text_put(text, " \"values\": [");
        for (uint32_t slice = 0; slice < result->slices.count; slice++)
            number_put(text, series->values[slice], is_time, slice + 1 < result->slices.count ? ',' : ']');
        text_put(text, "}");
    }
}

static void write_slices(struct writer *writer)
{
    const char *key;
    json_t *value;
    text_put(&writer->text, ",\n\"slices\": {");
    json_object_foreach (json_object_get(writer->result->fields, "slices"), key, value)
        write_field(writer, key, value);
    text_put(&writer->text, "\"by_callpath\": [");
    write_series(writer, &writer->result->slices.by_callpath);
    text_put(&writer->text, "],\n\"by_location\": [");
    write_series(writer, &writer->result->slices.by_location);
    text_put(&writer->text, "]}");
}

bool cube_json_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) quoted_ids = g_ptr_array_new_with_free_func(free);
    array_each (metric, &result->metrics) {
        json_auto_t *id = json_string(metric->id);
        g_ptr_array_add(quoted_ids, json_dumps(id, JSON_ENCODE_ANY));
    }
    struct writer writer = {file, result, {0}, quoted_ids};
    const char *key;
    json_t *value;
    text_put(&writer.text, "{");
    json_object_foreach (result->fields, key, value)
        if (strcmp(key, "slices") != 0)
            write_field(&writer, key, value);
    write_severity(&writer);
    if (result->slices.count)
        write_slices(&writer);
    text_put(&writer.text, "}\n");
    writer_flush(&writer, 1);
    array_free(&writer.text);
    return true;
}
