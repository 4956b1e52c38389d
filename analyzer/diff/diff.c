#include "analyzer/diff/diff.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool diff_check_format(const char *path, GError **error)
{
    return true;
}

GString *diff_run(const struct result *before, const struct result *after, char *const *names, char *const *outputs,
                  GError **error)
{
    fail(error, "not available yet");
    return NULL;
}
