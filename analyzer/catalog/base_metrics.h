/* The metrics that the engine computes itself. Their indices in the catalog are these values. */
#pragma once

#include <patan/pattern.h>

enum base_metric {
#define ROW(enumerator, ...) enumerator,
#include "analyzer/catalog/base_metric_table.h"
#undef ROW
    BASE_METRIC_COUNT,
    TIME_KIND_COUNT = METRIC_OFF_CPU
};

static inline bool kind_is_mpi(uint32_t kind)
{
    return kind >= METRIC_MPI && kind < METRIC_OMP_TIME;
}
