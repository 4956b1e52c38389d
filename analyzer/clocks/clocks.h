/* The stage that makes the clocks agree with cause and effect. It leaves a trace without violations as it is. */
#pragma once

#include "analyzer/clocks/node_fit.h"

struct clock_report {
    bool corrected;
    uint64_t violations, violations_after_fit, remaining_violations;
    patan_time largest_shift; /* Of any event, in either direction. */
    node_clock_array nodes;
};

/* If `wanted` is false it only counts the violations. */
void clocks_correct(struct clock_report *report, struct trace *trace, struct exchange *exchange, bool wanted,
                    GPtrArray *warnings);
