/*
 * JSON as text. Most of a cube is plain numbers, and over those Jansson and printf would take longer than the analysis
 * does.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "analyzer/support/array.h"

/* As json_dumps does, with reals of 15 digits. */
void json_text_append(byte_array *out, const json_t *value, bool is_compact);

static inline void text_put(byte_array *out, const char *text)
{
    bytes_append(out, text, strlen(text));
}
