/* Where the time went, in a few parts that add up to all of it. */
#pragma once

#include "analyzer/catalog/catalog.h"

struct breakdown_part {
    const char *name;
    uint32_t metric; /* The one that holds it, or most of it. */
    int64_t time;
    int64_t uncertainty; /* 0 unless it is an estimate. */
};

typedef ARRAY(struct breakdown_part) breakdown_array;

/* From the totals by metric, and the part of the time off the CPU that was waiting for a core. The uncertainties are by
 * metric too, or NULL. */
breakdown_array breakdown_make(const struct catalog *catalog, const int64_t *totals, const int64_t *uncertainties,
                               int64_t without_core);
