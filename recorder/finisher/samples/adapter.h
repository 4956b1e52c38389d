/* Samples, and time off the CPU. */
#pragma once

#include "recorder/finisher/adapters.h"

extern const struct adapter sample_adapter;
