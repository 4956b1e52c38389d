/* The analyzer's values as cube.json has them. NULL stands for a field that is left out, as json_pack's "o*" does. */
#pragma once

#include "analyzer/result/result.h"

static inline json_t *json_index(uint32_t index)
{
    return index == NONE ? NULL : json_integer(index);
}

/* The cube does not list the node for time outside all regions. */
static inline json_t *json_callpath(uint32_t node)
{
    return json_index(node - 1);
}

static inline json_t *json_seconds(patan_time time)
{
    return json_real((double)time / PATAN_SECOND);
}

static inline json_t *json_indices(const uint32_t *indices, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(indices[i]));
    return list;
}
