/* Runs every location's records through the pattern modules, and mails their detections to the locations concerned. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* Fails if a module misuses the interface. */
bool replay_patterns(struct trace *trace, const struct catalog *catalog, struct exchange *exchange, GError **error);

/* Whether the trace has to be read with index_all_calls. */
bool replay_needs_all_calls(const struct catalog *catalog);
