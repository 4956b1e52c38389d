/* Annotated regions, iteration marks and pauses. */
#pragma once

#include "recorder/finisher/adapters.h"

extern const struct adapter annotation_adapter;
