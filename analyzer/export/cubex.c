#include "analyzer/export/cubex.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool cubex_write(FILE *file, const struct result *result, GError **error)
{
    return fail(error, "not available yet");
}
