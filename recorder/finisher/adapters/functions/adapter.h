/* Converts the calls of functions that were built with -finstrument-functions. */
#pragma once

#include "recorder/finisher/convert/adapter.h"
#include "recorder/finisher/convert/sites.h"

extern const struct adapter functions_adapter;

/* Before a call is entered: leaves the functions that its site shows a jump or an exception to have left. */
void functions_catch_up(struct thread *thread, const struct site *site, uint64_t tick);
