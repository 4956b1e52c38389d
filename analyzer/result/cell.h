#pragma once

#include <stdint.h>

#include "analyzer/support/array.h"

/* A value includes the metric's children and excludes the call path's callees. Times are in nanoseconds. */
struct cell {
    uint32_t metric, location;
    int64_t value;
};

typedef ARRAY(struct cell) cell_array;
