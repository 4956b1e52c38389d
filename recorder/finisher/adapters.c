#include "recorder/finisher/adapters.h"

#include "recorder/finisher/threads/adapter.h"

const struct adapter *const adapters[ADAPTERS_MAX + 1] = {
    &threads_adapter,
    NULL,
};
