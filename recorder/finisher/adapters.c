#include "recorder/finisher/adapters.h"

#include "recorder/finisher/annotate/adapter.h"
#include "recorder/finisher/counters.h"
#include "recorder/finisher/functions/adapter.h"
#include "recorder/finisher/omp/adapter.h"
#include "recorder/finisher/samples/adapter.h"
#include "recorder/finisher/threads/adapter.h"

/* The last samples are written before the other adapters end a thread. */
const struct adapter *const adapters[ADAPTERS_MAX + 1] = {
    &sample_adapter, &counter_adapter, &annotation_adapter, &omp_adapter, &threads_adapter, &functions_adapter, NULL};
