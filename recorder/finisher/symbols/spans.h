/* Arrays of disjoint address ranges. Their elements may be any struct that starts with a struct span. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
    uint64_t start;
    uint64_t size;
};

static inline bool span_holds(struct span span, uint64_t address)
{
    return address - span.start < span.size;
}

void spans_sort(GArray *spans);
/* The element of a sorted array that holds the address, or NULL. Of those with one start, the last is tried. */
void *spans_find(GArray *spans, uint64_t address);
