#include "analyzer/cli/outputs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/support/gzip.h"
#include "analyzer/write/writers.h"

static const struct format {
    const char *ending;
    bool (*write)(FILE *, const struct result *, GError **);
    bool needs_trace;
} formats[] = {{".perfetto.json", perfetto_write, true},
               {".json", cube_json_write, false},
               {".html", report_write, false},
               {".cubex", cubex_write, false},
               {".csv", csv_write, false}};

bool output_has_ending(const char *path, const char *ending)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ending);
}

bool output_has_format(const char *path, const char *ending)
{
    g_autofree char *compressed = g_strconcat(ending, ".gz", NULL);
    return output_has_ending(path, ending) || output_has_ending(path, compressed);
}

static const struct format *format_of(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (output_has_format(path, formats[i].ending))
            return &formats[i];
    return NULL;
}

bool output_check_format(const char *path, bool has_trace, GError **error)
{
    if (!format_of(path))
        return fail(error,
                    "cannot tell the format of %s; end the name with .json, .html, .cubex, .csv or .perfetto.json",
                    path);
    return has_trace || !format_of(path)->needs_trace ||
           fail(error, "%s needs every event, and a cube has only sums; give the trace", path);
}

bool output_check_writable(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *inside = g_build_filename(folder, ".", NULL);
    if (access(inside, W_OK | X_OK) != 0)
        return fail(error, "cannot write %s: %s: %s; choose another folder", path, folder, g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "cannot write %s: it exists and is not a file; choose another name", path);
    return true;
}

bool output_check_distinct(const char *path, char *const *inputs, const char *content, GError **error)
{
    struct stat output, input;
    for (bool exists = stat(path, &output) == 0; exists && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return fail(error, "the %s would replace %s, which is one of the runs; choose another name", content, path);
    return true;
}

struct formatted {
    const struct format *format;
    const struct result *result;
    bool is_compressed;
};

static bool write_formatted(FILE *file, const void *content, GError **error)
{
    const struct formatted *formatted = content;
    FILE *compressing = formatted->is_compressed ? gzip_open(file) : NULL;
    bool written = formatted->format->write(compressing ?: file, formatted->result, error);
    if (compressing)
        fclose(compressing);
    return written;
}

bool output_write(const char *path, const struct result *result, GError **error)
{
    return output_create(path, write_formatted,
                         &(struct formatted){format_of(path), result, output_has_ending(path, ".gz")}, error);
}
