#include "analyzer/export/csv.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool csv_write(FILE *file, const struct result *result, GError **error)
{
    return fail(error, "not available yet");
}
