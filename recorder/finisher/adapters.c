#include "recorder/finisher/adapters.h"

const struct adapter *const adapters[ADAPTERS_MAX + 1] = {
    NULL,
};
