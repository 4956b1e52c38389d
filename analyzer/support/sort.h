/*
 * A stable merge sort that costs one pass where the input is in order already, as records of a trace nearly always are.
 * It is inlined so that the comparison and the copies are.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "analyzer/support/array.h"
#include "common/search.h"

typedef bool sort_before(const void *a, const void *b, const void *context);

#define SORT_INLINE static inline __attribute__((always_inline))

/* Merges the sorted ranges [first, middle) and [middle, end), moving only the part in which they overlap. */
SORT_INLINE void sort_merge(char *first, char *middle, const char *end, char *scratch, size_t size, sort_before *before,
                            const void *context)
{
    char *out = middle;
    while (out > first && before(middle, out - size, context))
        out -= size;
    memcpy(scratch, out, middle - out);
    const char *left = scratch, *left_end = scratch + (middle - out), *right = middle;
    for (; left < left_end; out += size) {
        const char **next = right < end && before(right, left, context) ? &right : &left;
        memcpy(out, *next, size);
        *next += size;
    }
}

SORT_INLINE void sort_stable(void *items, size_t count, size_t size, sort_before *before, const void *context)
{
    char *base = items;
    size_t sorted = 1;
    while (sorted < count && !before(base + sorted * size, base + (sorted - 1) * size, context))
        sorted++;
    if (sorted >= count)
        return;
    char *scratch = array_resize(NULL, 0, count, size);
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t first = 0; first + width < count; first += 2 * width) {
            size_t end = first + 2 * width < count ? first + 2 * width : count;
            char *middle = base + (first + width) * size;
            if (before(middle, middle - size, context))
                sort_merge(base + first * size, middle, base + end * size, scratch, size, before, context);
        }
    }
    array_resize(scratch, count, 0, size);
}

/* The number of an array's items at whose `item` the condition holds, given that these come first. */
#define array_count_leading(item, array, condition)                      \
    count_leading(index_, (array)->count, __extension__({                \
                      const __auto_type(item) = &(array)->items[index_]; \
                      (condition);                                       \
                  }))

#define array_sort(array, before, context) \
    sort_stable((array)->items, (array)->count, sizeof *(array)->items, before, context)
