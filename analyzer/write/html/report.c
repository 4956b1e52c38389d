#include "analyzer/write/writers.h"

#include "analyzer/write/html/sources.h"
#include "analyzer/write/html/tables.h"

/* The tables get what the rest of the page leaves, but no less than a minimum. */
enum { PAGE_BUDGET = 19500000, MIN_TABLE_BUDGET = 4000000, SHA256_SIZE = 32 };

/* Made from share/viewer by its bundle.py. */
extern const char viewer_script[], viewer_style[];

/* Without a "<", no text can end the element that holds it. */
static int append_escaped(const char *chunk, size_t size, void *page)
{
    for (size_t i = 0; i < size; i++) {
        if (chunk[i] == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c((GString *)page, chunk[i]);
    }
    return 0;
}

static void data_open(GString *page, const char *id)
{
    g_string_append_printf(page, "<script type=\"application/json\" id=\"%s\">", id);
}

static void data_append(GString *page, const char *id, const json_t *value)
{
    data_open(page, id);
    json_dump_callback(value, append_escaped, page, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    g_string_append(page, "</script>\n");
}

static char *text_hash(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[SHA256_SIZE];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* The policy lets the browser run the viewer and nothing else. The empty icon keeps it from asking for one. */
static GString *page_begin(const json_t *fields)
{
    g_autofree char *script_hash = text_hash(viewer_script), *style_hash = text_hash(viewer_style);
    GString *page = g_string_new(NULL);
    g_string_printf(page,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
                    "form-action 'none'; img-src data:; script-src 'sha256-%s'; style-src 'sha256-%s'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<title>patan report</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>%s</style>\n"
                    "<script type=\"module\">%s</script>\n</head>\n<body>\n"
                    "<noscript>This report needs JavaScript. Save it, and open it in a web browser.</noscript>\n",
                    script_hash, style_hash, viewer_style, viewer_script);
    data_append(page, "fields", fields);
    return page;
}

/* The viewer takes the last element as proof that the file was copied in full. */
static void page_finish(GString *page, FILE *file)
{
    g_string_append(page, "<template id=\"end\"></template>\n</body>\n</html>\n");
    fwrite(page->str, 1, page->len, file);
}

/* The page takes the CPUs from the nodes. For unbound ranks, each process's own list would fill most of it. */
static json_t *fields_for_page(json_t *all)
{
    json_t *fields = json_copy(all), *processes = json_deep_copy(json_object_get(all, "processes"));
    for (size_t i = 0; i < json_array_size(processes); i++)
        json_object_del(json_array_get(processes, i), "cpus");
    if (processes)
        json_object_set_new(fields, "processes", processes);
    return fields;
}

bool report_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    json_auto_t *fields = fields_for_page(result->fields);
    g_autoptr(GString) page = page_begin(fields);
    json_t *sources = result->omits_sources ? json_null() : sources_excerpt(result);
    data_append(page, "sources", sources);
    json_decref(sources);

    size_t budget = PAGE_BUDGET - MIN(page->len, PAGE_BUDGET - MIN_TABLE_BUDGET);
    table_row_array rows = tables_build(result);
    data_open(page, "tables");
    packing_append(page, &rows, budget);
    g_string_append(page, "</script>\n");
    tables_free(&rows);
    page_finish(page, file);
    return true;
}

void report_write_page(FILE *file, const json_t *fields)
{
    g_autoptr(GString) page = page_begin(fields);
    page_finish(page, file);
}
