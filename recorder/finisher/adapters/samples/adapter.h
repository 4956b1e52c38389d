/* Samples, and time off the CPU. */
#pragma once

#include "recorder/finisher/convert/adapter.h"

extern const struct adapter sample_adapter;
