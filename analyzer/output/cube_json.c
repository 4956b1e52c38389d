/* Lists have an item to a line, so that the file can be read with grep and diff. */
#include "analyzer/output/cube_json.h"

#include <string.h>

static void write_value(FILE *file, const json_t *value, size_t flags)
{
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | flags);
}

static void write_field(FILE *file, const char *key, const json_t *value)
{
    json_auto_t *name = json_string(key);
    write_value(file, name, 0);
    fputs(": ", file);
    if (!json_is_array(value)) {
        write_value(file, value, strcmp(key, "timeline") == 0 || strcmp(key, "messages") == 0 ? JSON_COMPACT : 0);
        return;
    }
    fputc('[', file);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ",\n  " : "\n  ", file);
        write_value(file, json_array_get(value, i), 0);
    }
    fputc(']', file);
}

/* The rows are far too many for a JSON object each. */
struct row_writer {
    FILE *file;
    const struct result *result;
    GString *line;
    GPtrArray *quoted_ids;
};

static void row_begin(struct row_writer *writer, bool is_first, uint32_t metric, uint32_t callpath)
{
    g_string_assign(writer->line, is_first ? "\n  {\"metric\": " : ",\n  {\"metric\": ");
    g_string_append(writer->line, writer->quoted_ids->pdata[metric]);
    if (callpath != NONE)
        result_append_value(g_string_append(writer->line, ", \"callpath\": "), NULL, callpath);
}

static void row_append(struct row_writer *writer, const struct result_metric *metric, int64_t value, bool is_last)
{
    result_append_value(writer->line, metric, value);
    g_string_append_c(writer->line, is_last ? ']' : ',');
}

static void row_end(struct row_writer *writer)
{
    g_string_append_c(writer->line, '}');
    fwrite(writer->line->str, 1, writer->line->len, writer->file);
}

static void write_severity(struct row_writer *writer)
{
    const struct result *result = writer->result;
    fputs("\"severity\": [", writer->file);
    array_each (row, &result->rows) {
        row_begin(writer, row == result->rows.items, row->metric, row->callpath);
        g_string_append(writer->line, ", \"locations\": [");
        for (size_t i = 0; i < row->count; i++)
            row_append(writer, NULL, row->cells[i].location, i + 1 == row->count);
        g_string_append(writer->line, ", \"values\": [");
        for (size_t i = 0; i < row->count; i++)
            row_append(writer, &result->metrics.items[row->metric], row->cells[i].value, i + 1 == row->count);
        row_end(writer);
    }
    fputc(']', writer->file);
}

static void write_series(struct row_writer *writer, const char *key, const struct result_series *series, size_t count)
{
    const struct result *result = writer->result;
    fprintf(writer->file, "\"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        row_begin(writer, i == 0, series[i].metric, series[i].callpath);
        result_append_value(g_string_append(writer->line, ", \"location\": "), NULL, series[i].location);
        g_string_append(writer->line, ", \"values\": [");
        for (uint32_t slice = 0; slice < result->slices.count; slice++)
            row_append(writer, &result->metrics.items[series[i].metric], series[i].values[slice],
                       slice + 1 == result->slices.count);
        row_end(writer);
    }
    fputc(']', writer->file);
}

static void write_slices(struct row_writer *writer)
{
    const struct result_slices *slices = &writer->result->slices;
    const char *key;
    json_t *value;
    fputs(",\n\"slices\": {", writer->file);
    json_object_foreach (json_object_get(writer->result->fields, "slices"), key, value) {
        write_field(writer->file, key, value);
        fputs(",\n", writer->file);
    }
    write_series(writer, "by_callpath", slices->by_callpath.items, slices->by_callpath.count);
    fputs(",\n", writer->file);
    write_series(writer, "by_location", slices->by_location.items, slices->by_location.count);
    fputc('}', writer->file);
}

bool cube_json_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    const char *key;
    json_t *value;
    fputc('{', file);
    json_object_foreach (result->fields, key, value) {
        if (strcmp(key, "slices") != 0) {
            write_field(file, key, value);
            fputs(",\n", file);
        }
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GPtrArray) quoted_ids = g_ptr_array_new_with_free_func(free);
    array_each (metric, &result->metrics) {
        json_auto_t *id = json_string(metric->id);
        g_ptr_array_add(quoted_ids, json_dumps(id, JSON_ENCODE_ANY));
    }
    struct row_writer writer = {file, result, line, quoted_ids};
    write_severity(&writer);
    if (result->slices.count)
        write_slices(&writer);
    fputs("}\n", file);
    return true;
}
