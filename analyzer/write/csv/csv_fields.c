#include "analyzer/write/csv/csv_fields.h"

#include <string.h>

/* Some spreadsheets trim spaces first. Text with an apostrophe of its own gets a second, so that one can be taken off.
 */
static bool needs_apostrophe(const char *text)
{
    char first = text[strspn(text, " ")];
    return *text == '\'' || (first && strchr("=+-@\t\r\n", first));
}

void csv_append_text(GString *out, const char *text)
{
    text = text ? text : "";
    const char *quote = strpbrk(text, ",\"\r\n\t;") ? "\"" : "";
    g_string_append(g_string_append(out, quote), needs_apostrophe(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(g_string_append(out, quote), ',');
}

void csv_append_callpath(GString *out, const struct result_callpath *callpaths, uint32_t callpath)
{
    size_t depth = 0;
    for (uint32_t node = callpath; node != NONE; node = callpaths[node].parent)
        depth++;
    g_autofree const char **names = g_new0(const char *, depth + 1);
    for (uint32_t node = callpath; node != NONE; node = callpaths[node].parent)
        names[--depth] = callpaths[node].name;
    g_autofree char *path = g_strjoinv(" > ", (char **)names);
    csv_append_text(out, path);
    csv_append_text(out, callpaths[callpath].name);
    csv_append_text(out, callpaths[callpath].file);
    if (callpaths[callpath].line)
        g_string_append_printf(out, "%u", callpaths[callpath].line);
    g_string_append_c(out, ',');
}

void csv_append_value(GString *out, const struct result_metric *metric, int64_t value)
{
    result_append_value(out, metric, value);
    g_string_append_c(out, ',');
}

void csv_write_record(FILE *file, GString *out)
{
    g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
    fwrite(out->str, 1, out->len, file);
    g_string_truncate(out, 0);
}
