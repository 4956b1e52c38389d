#include "analyzer/report/report.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool report_write(FILE *file, const struct result *result, GError **error)
{
    return fail(error, "not available yet");
}
