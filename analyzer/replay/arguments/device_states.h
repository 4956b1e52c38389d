/* What the `device` callback of the patterns is told. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* Before the replay, once the times are final. */
void devices_find_busy(struct trace *trace, struct exchange *exchange);

typedef void device_receiver(const patan_device *state, void *context);

/* For a stream its operations. For a thread its waits, and then the idle times of its devices. */
void device_states_replay(const struct trace *trace, uint32_t location, device_receiver *receive, void *context);
