#include "analyzer/output/perfetto.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool perfetto_write(FILE *file, const struct result *result, GError **error)
{
    return fail(error, "not available yet");
}
