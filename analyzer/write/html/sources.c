#include "analyzer/write/html/sources.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/support/sort.h"

enum { CONTEXT_LINES = 8, MAX_COLUMNS = 200, MAX_FILE_SIZE = 8000000, MAX_TOTAL_SIZE = 1000000, LINE_OVERHEAD = 12 };

struct excerpts {
    json_t *files;
    GHashTable *lines_by_path; /* Empty for a file that is not to be shown. */
    size_t size;
};

/* A trace may name any file, and a report gets passed on: so it takes in nothing but source code. */
static bool is_source_name(const char *path)
{
    return g_regex_match_simple("\\.(c|cc|cpp|cxx|c\\+\\+|h|hh|hpp|hxx|h\\+\\+|inc|inl|ipp|tpp|tcc|txx|cu|cuh|hip|cl|"
                                "f|for|ftn|fpp|f77|f90|f95|f03|f08|f18|cuf|py|pyx|jl|rs|chpl|upc)$",
                                path, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

static GPtrArray *lines_read(const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = NULL;
    struct stat status;
    gsize size;
    if (!is_source_name(path) || stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE ||
        !g_file_get_contents(path, &text, &size, NULL) || strlen(text) != size)
        return lines;
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    for (const char *line = g_str_has_prefix(text, byte_order_mark) ? text + strlen(byte_order_mark) : text; *line;) {
        const char *end = strchrnul(line, '\n');
        g_ptr_array_add(lines, g_strchomp(g_utf8_make_valid(line, end - line)));
        line = *end ? end + 1 : end;
    }
    return lines;
}

static void excerpts_add(struct excerpts *excerpts, const char *path, json_int_t centre)
{
    if (!path || centre <= 0 || excerpts->size > MAX_TOTAL_SIZE)
        return;
    if (!g_hash_table_contains(excerpts->lines_by_path, path))
        g_hash_table_insert(excerpts->lines_by_path, (char *)path, lines_read(path));
    const GPtrArray *lines = g_hash_table_lookup(excerpts->lines_by_path, path);
    if (centre > lines->len)
        return;
    if (!json_object_get(excerpts->files, path))
        json_object_set_new(excerpts->files, path, json_object());
    json_t *file = json_object_get(excerpts->files, path);
    for (json_int_t line = MAX(1, centre - CONTEXT_LINES); line <= MIN(lines->len, centre + CONTEXT_LINES); line++) {
        g_autofree char *number = g_strdup_printf("%" JSON_INTEGER_FORMAT, line);
        if (json_object_get(file, number))
            continue;
        const char *text = lines->pdata[line - 1];
        size_t size = g_utf8_offset_to_pointer(text, MIN(g_utf8_strlen(text, -1), MAX_COLUMNS)) - text;
        json_object_set_new(file, number, json_pack("s%+", text, size, text[size] ? "…" : ""));
        excerpts->size += size + LINE_OVERHEAD;
    }
}

json_t *sources_excerpt(const struct result *result)
{
    /* If not all fit, those of the call paths that take longest do. */
    g_autofree double *times = g_new0(double, result->callpaths.count);
    uint32_t time_metric = result_find_metric(result, "time");
    array_each (row, &result->rows) {
        for (size_t i = 0; row->metric == time_metric && i < row->count; i++)
            times[row->callpath] += (double)row->cells[i].value;
    }
    ARRAY(uint32_t) order = {0};
    for (uint32_t callpath = 0; callpath < result->callpaths.count; callpath++)
        *array_push(&order) = callpath;
    array_sort(&order, times[*a] > times[*b]);

    g_autoptr(GHashTable) lines =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    struct excerpts excerpts = {.files = json_object(), .lines_by_path = lines};
    array_each (index, &order) {
        const struct result_callpath *callpath = &result->callpaths.items[*index];
        const json_t *region = json_array_get(json_object_get(result->fields, "regions"), callpath->region);
        excerpts_add(&excerpts, callpath->file, callpath->line);
        excerpts_add(&excerpts, json_string_value(json_object_get(region, "file")),
                     json_integer_value(json_object_get(region, "line")));
    }
    array_free(&order);
    return excerpts.files;
}
