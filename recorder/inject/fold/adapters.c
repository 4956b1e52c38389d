#include "recorder/inject/fold/adapter.h"

extern const struct fold_adapter mpi_fold_adapter, omp_fold_adapter, pthread_fold_adapter;
extern const struct fold_adapter counter_fold_adapter, file_fold_adapter, region_fold_adapter;

const struct fold_adapter *const fold_adapters[FOLD_ADAPTERS_MAX + 1] = {
    &mpi_fold_adapter,
    &counter_fold_adapter,
    &file_fold_adapter,
    &region_fold_adapter,
    &omp_fold_adapter,
    &pthread_fold_adapter,
    NULL,
};
