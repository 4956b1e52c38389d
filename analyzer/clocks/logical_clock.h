/*
 * A controlled logical clock. It moves each effect that is too early forward, lets the shift fade afterwards, and
 * builds it up beforehand as far as that makes no other effect too early.
 */
#pragma once

#include "analyzer/depend/constraints.h"

/* Sets every participant's shift. */
void logical_clock_run(struct constraints *constraints);

/* The shift of a moment that lies between its process's participants `next` - 1 and `next`. */
patan_time logical_clock_shift(const participant_array *participants, size_t next, patan_time time);
