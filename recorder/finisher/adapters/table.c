#include "recorder/finisher/convert/adapter.h"

extern const struct adapter mpi_adapter, sample_adapter, counter_adapter, annotation_adapter, omp_adapter,
    pthread_adapter, functions_adapter, io_adapter;

/* The most frequent records are found first. The last samples are written before the other adapters end a thread. */
const struct adapter *const adapters[ADAPTERS_MAX + 1] = {&mpi_adapter,        &sample_adapter, &counter_adapter,
                                                          &annotation_adapter, &omp_adapter,    &pthread_adapter,
                                                          &functions_adapter,  &io_adapter,     NULL};
