/* Gives a predicted run its gaps back, so that its calls have their true lengths and its sums stand for all calls. */
#pragma once

#include "analyzer/predict/simulation.h"

/* `times` are the first lane's, from a replay of the widened `trace`. All workers call it together. */
void times_narrow(time_array *times, const struct trace *trace, const struct trace *widened,
                  const struct scenarios *scenarios);
