/* The steps of reading a cube.json. Their errors give the cause alone. */
#pragma once

#include "analyzer/result/read_scanner.h"
#include "analyzer/result/result.h"

/* Checks the fields of a result that is indexed against cube.schema.json, and that what they refer to exists. */
bool read_check_fields(const struct result *result, GError **error);

/* Where the long lists start; a scanner that is all zeros stands for a list that is absent. */
struct long_lists {
    struct scanner severity, by_callpath, by_location;
};

/* Fills the rows and the slices of a result that is indexed. */
bool read_long_lists(struct result *result, struct long_lists *lists, GError **error);
