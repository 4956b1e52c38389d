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

static inline bool kind_is_file(uint32_t kind)
{
    return kind == METRIC_FILE_IO || kind == METRIC_MPI_MGMT_FILE ||
           (kind >= METRIC_MPI_IO && kind <= METRIC_MPI_IO_COLLECTIVE);
}

static inline bool kind_is_on_device(uint32_t kind)
{
    return kind == METRIC_DEVICE_KERNELS || kind == METRIC_DEVICE_COPIES;
}

/* What could be divided otherwise among threads or devices. */
static inline bool kind_is_balanced(uint32_t kind)
{
    return kind == METRIC_COMP || kind == METRIC_FILE_IO || kind == METRIC_DEVICE_KERNELS;
}

/* What the program does by itself, outside its parallel runtimes. */
static inline bool kind_is_work(uint32_t kind)
{
    return kind == METRIC_COMP || kind == METRIC_FILE_IO;
}
