#include "analyzer/support/text.h"
#include "analyzer/write/writers.h"

GString *summary_text(const struct result *result, const char *input)
{
    const json_t *lines = json_object_get(result->fields, "summary");
    g_autofree char *name = text_printable(input);
    GString *out = g_string_append(g_string_new(name), ": ");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        g_autofree char *line = text_printable(json_string_value(json_array_get(lines, i)) ?: "");
        g_string_append_printf(out, "%s\n", line);
    }
    if (!json_array_size(lines)) {
        g_autofree char *metrics = text_count(result->metrics.count, "metric");
        g_autofree char *callpaths = text_count(result->callpaths.count, "call path");
        g_autofree char *locations = text_count(result->locations.count, "location");
        g_string_append_printf(out, "%s, %s, %s; the cube holds no summary\n", metrics, callpaths, locations);
    }
    return out;
}
