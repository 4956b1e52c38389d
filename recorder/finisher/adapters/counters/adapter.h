/* The counters of --counters, as one synchronous metric class. */
#pragma once

#include "recorder/finisher/convert/adapter.h"

extern const struct adapter counter_adapter;
