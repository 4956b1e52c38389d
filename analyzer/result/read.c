#include "analyzer/result/result.h"

#include <string.h>

#include "analyzer/result/read_parts.h"
#include "analyzer/support/gzip.h"
#include "analyzer/support/text.h"

/* The first pass reads the fields. It notes where the long lists start, and puts empty ones in their place. */
struct outline {
    json_t *object;
    struct long_lists *lists;
};

static bool outline_member(struct scanner *scanner, const char *key, json_t *object, struct scanner *list_start)
{
    if (json_object_get(object, key))
        return scan_fail(scanner, "\"%.80s\" is given twice", key);
    if (list_start)
        *list_start = *scanner;
    json_t *value = !list_start ? scan_value(scanner) : scan_skip_list(scanner) ? json_array() : NULL;
    return value && json_object_set_new(object, key, value) == 0;
}

static bool outline_slices(struct scanner *scanner, const char *key, void *context)
{
    struct outline *outline = context;
    return outline_member(scanner, key, outline->object,
                          g_str_equal(key, "by_callpath")   ? &outline->lists->by_callpath
                          : g_str_equal(key, "by_location") ? &outline->lists->by_location
                                                            : NULL);
}

static bool outline_cube(struct scanner *scanner, const char *key, void *context)
{
    struct outline *outline = context;
    if (!g_str_equal(key, "slices") || json_object_get(outline->object, key))
        return outline_member(scanner, key, outline->object,
                              g_str_equal(key, "severity") ? &outline->lists->severity : NULL);
    struct outline slices = {json_object(), outline->lists};
    json_object_set_new(outline->object, key, slices.object);
    return scan_object(scanner, outline_slices, &slices);
}

static bool read_outlined(struct result *result, struct long_lists *lists, GError **error)
{
    if (json_integer_value(json_object_get(result->fields, "version")) < 1)
        return fail(error, ".version is not a positive integer");
    if (!result_index(result, error) || !read_check_fields(result, error))
        return false;
    json_object_del(result->fields, "severity");
    json_object_del(json_object_get(result->fields, "slices"), "by_callpath");
    json_object_del(json_object_get(result->fields, "slices"), "by_location");
    return read_long_lists(result, lists, error);
}

static bool parse_utf8(struct result *result, const char *text, size_t size, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    struct scanner scanner = {text, text, text + size, &cause};
    struct long_lists lists = {0};
    result->fields = json_object();
    bool is_object = scan_peek(&scanner) == '{';
    bool is_whole = scan_object(&scanner, outline_cube, &(struct outline){result->fields, &lists}) &&
                    (scan_peek(&scanner) == EOF || scan_fail(&scanner, "text follows the end of the cube"));
    const char *format = json_string_value(json_object_get(result->fields, "format"));
    json_int_t version = json_integer_value(json_object_get(result->fields, "version"));
    if (!is_object || ((is_whole || format) && g_strcmp0(format, "patan-cube") != 0))
        return fail(error, "%s is not a cube.json; make one with `patan TRACE -o cube.json`", name);
    if (version > CUBE_FORMAT_VERSION)
        return fail(error, "%s has version %lld of the format, and this patan reads version %d; use a newer patan",
                    name, version, CUBE_FORMAT_VERSION);
    if (is_whole && read_outlined(result, &lists, &cause))
        return true;
    g_autofree char *printable = text_printable(cause->message);
    return fail(error, "%s is damaged: %s; copy it again, or make it anew from the trace", name, printable);
}

static bool starts_with(const char *text, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

bool result_parse(struct result *result, const char *text, size_t size, const char *name, GError **error)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    gsize converted_size = 0;
    /* PowerShell's redirection writes UTF-16. */
    g_autofree char *converted = starts_with(text, size, "\xff\xfe")
                                     ? g_convert(text, (gssize)size, "UTF-8", "UTF-16LE", NULL, &converted_size, NULL)
                                     : NULL;
    if (converted) {
        text = converted;
        size = converted_size;
    }
    size_t mark_size = starts_with(text, size, utf8_mark) ? strlen(utf8_mark) : 0;
    *result = (struct result){0};
    if (parse_utf8(result, text + mark_size, size - mark_size, name, error))
        return true;
    result_free(result);
    *result = (struct result){0};
    return false;
}

bool result_read(struct result *result, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *result = (struct result){0};
    g_autoptr(GString) text = gzip_read(path, &cause);
    if (!text)
        return fail(error, "cannot read %s (%s); give a cube.json, as `patan TRACE -o cube.json` writes it", path,
                    cause->message);
    return result_parse(result, text->str, text->len, path, error);
}
