/* Reads a cube.json, whatever the order of its keys and its white space. After a failure there is nothing to free. */
#pragma once

#include "analyzer/result/result.h"

bool result_read(struct result *result, const char *path, GError **error);

/* The result does not point into the text. The name is for messages. */
bool result_parse(struct result *result, const char *text, size_t size, const char *name, GError **error);
