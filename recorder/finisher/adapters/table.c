#include "recorder/finisher/convert/adapter.h"

#include "recorder/finisher/adapters/annotations/adapter.h"
#include "recorder/finisher/adapters/counters/adapter.h"
#include "recorder/finisher/adapters/cuda/adapter.h"
#include "recorder/finisher/adapters/functions/adapter.h"
#include "recorder/finisher/adapters/openmp/adapter.h"
#include "recorder/finisher/adapters/pthread/adapter.h"
#include "recorder/finisher/adapters/samples/adapter.h"

/* The last samples are written before the other adapters end a thread. */
const struct adapter *const adapters[ADAPTERS_MAX + 1] = {
    &sample_adapter,  &counter_adapter,   &annotation_adapter, &omp_adapter,
    &threads_adapter, &functions_adapter, &cuda_adapter,       NULL};
