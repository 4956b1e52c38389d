#include "recorder/inject/fold/adapter.h"

const struct fold_adapter *const fold_adapters[FOLD_ADAPTERS_MAX + 1] = {
    NULL,
};
