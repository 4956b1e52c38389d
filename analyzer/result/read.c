#include "analyzer/result/read.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool result_read(struct result *result, const char *path, GError **error)
{
    return fail(error, "not available yet");
}
