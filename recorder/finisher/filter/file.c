#include "recorder/common/report.h"
#include "recorder/finisher/filter/filter.h"

#include <errno.h>
#include <stdio.h>

enum { FILTER_MEGABYTES_MAX = 16, FILTER_SIZE_MAX = FILTER_MEGABYTES_MAX * 1000 * 1000 };

static GBytes *file_read(const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *bytes = g_malloc(FILTER_SIZE_MAX + 1);
    size_t size = fread(bytes, 1, FILTER_SIZE_MAX + 1, file);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        error_set(error, "%s", g_strerror(failure));
    else if (size > FILTER_SIZE_MAX)
        error_set(error, "it has more than %d MB. Shorten it with wildcards", FILTER_MEGABYTES_MAX);
    return failure || size > FILTER_SIZE_MAX ? NULL : g_bytes_new(bytes, size);
}

struct filter *filter_read(const char *path, GBytes **contents, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (bytes && contents)
        *contents = g_bytes_ref(bytes);
    return bytes ? filter_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) : NULL;
}
