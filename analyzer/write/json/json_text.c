#include "analyzer/write/json/json_text.h"

#include "analyzer/result/result.h"

static int append_chunk(const char *chunk, size_t size, void *out)
{
    bytes_append(out, chunk, size);
    return 0;
}

static void append_object(byte_array *out, const json_t *object, bool is_compact)
{
    const char *key, *separator = "";
    json_t *value;
    text_put(out, "{");
    json_object_foreach ((json_t *)object, key, value) {
        json_auto_t *name = json_string(key);
        text_put(out, separator);
        json_text_append(out, name, is_compact);
        text_put(out, is_compact ? ":" : ": ");
        json_text_append(out, value, is_compact);
        separator = is_compact ? "," : ", ";
    }
    text_put(out, "}");
}

void json_text_append(byte_array *out, const json_t *value, bool is_compact)
{
    if (json_is_integer(value)) {
        array_reserve(out, out->count + LONGEST_VALUE);
        out->count = value_print(out->items + out->count, json_integer_value(value), false) - out->items;
    } else if (json_is_array(value)) {
        text_put(out, "[");
        for (size_t i = 0, count = json_array_size(value); i < count; i++) {
            if (i)
                bytes_append(out, ", ", is_compact ? 1 : 2);
            json_text_append(out, json_array_get(value, i), is_compact);
        }
        text_put(out, "]");
    } else if (json_is_object(value)) {
        append_object(out, value, is_compact);
    } else {
        json_dump_callback(value, append_chunk, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    }
}
