#include "recorder/finisher/adapters.h"

#include "recorder/finisher/counters.h"
#include "recorder/finisher/omp/adapter.h"
#include "recorder/finisher/threads/adapter.h"

const struct adapter *const adapters[ADAPTERS_MAX + 1] = {&counter_adapter, &omp_adapter, &threads_adapter, NULL};
