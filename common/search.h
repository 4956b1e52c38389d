#pragma once

#include <stddef.h>

/*
 * A binary search: the number of values of `index` below `count` at which the condition holds, given that these come
 * first. It is a macro so that the condition is inlined, and it calls nothing, so a signal handler may use it.
 */
#define count_leading(index, count, condition)              \
    __extension__({                                         \
        size_t low_ = 0, high_ = (count);                   \
        while (low_ < high_) {                              \
            const size_t index = low_ + (high_ - low_) / 2; \
            if (condition)                                  \
                low_ = (index) + 1;                         \
            else                                            \
                high_ = (index);                            \
        }                                                   \
        low_;                                               \
    })
