#pragma once

#include "recorder/finisher/convert/adapter.h"

extern const struct adapter cuda_adapter;
