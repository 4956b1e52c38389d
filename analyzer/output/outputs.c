#include "analyzer/output/outputs.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/output/cube_json.h"

static const struct format {
    const char *ending;
    GString *(*render)(const struct analysis *);
} formats[] = {{".json", cube_json_render}};

static const struct format *format_of(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_has_suffix(lower, formats[i].ending))
            return &formats[i];
    return NULL;
}

bool output_check_format(const char *path, GError **error)
{
    return format_of(path) || fail(error, "cannot tell the format of %s; end the name with .json", path);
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

bool output_write(const char *path, const struct analysis *analysis, GError **error)
{
    g_autoptr(GString) content = format_of(path)->render(analysis);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, content->str, (gssize)content->len, &cause) ||
           fail(error, "cannot write %s (%s); choose another place", path, cause->message);
}
