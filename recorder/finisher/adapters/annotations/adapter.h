/* Annotated regions, iteration marks and pauses. */
#pragma once

#include "recorder/finisher/convert/adapter.h"

extern const struct adapter annotation_adapter;
