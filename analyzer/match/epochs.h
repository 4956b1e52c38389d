/* The two halves of matching one-sided communication. Each expects a process's rma_calls in the order of time. */
#pragma once

#include "analyzer/match/match.h"

/* Finds the lock epochs. The calls outside them are left for the other half. */
void match_passive_epochs(struct trace *trace, struct exchange *exchange);

void match_active_epochs(struct trace *trace, struct exchange *exchange);
