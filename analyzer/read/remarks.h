/* What the recorder wrote into the trace for the user to read, gathered from all locations. */
#pragma once

#include "analyzer/model/trace.h"

/* Fills the trace's throttled functions, and adds each distinct warning once. */
void remarks_gather(struct trace *trace, const struct network *network, GPtrArray *warnings);
