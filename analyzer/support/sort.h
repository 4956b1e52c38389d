/* Sorting and searching. They are macros, so that the comparison is typed, stands at its use, and is inlined. */
#pragma once

#include <string.h>

#include "analyzer/support/array.h"
#include "common/search.h"

/*
 * A stable merge sort, in which `before` tells from the pointers `a` and `b` whether the first item precedes the
 * second. It costs one pass where the input is in order already, as the records of a trace nearly always are.
 */
#define sort_stable(items, count, before)                                                                             \
    do {                                                                                                              \
        const __auto_type base_ = (items);                                                                            \
        const size_t count_ = (count);                                                                                \
        const __typeof__(*base_) *a, *b;                                                                              \
        size_t sorted_ = 1;                                                                                           \
        while (sorted_ < count_ && !SORT_BEFORE(base_ + sorted_, base_ + sorted_ - 1, before))                        \
            sorted_++;                                                                                                \
        if (sorted_ >= count_)                                                                                        \
            break;                                                                                                    \
        __typeof__(*base_) *scratch_ = array_resize(NULL, 0, count_, sizeof *base_);                                  \
        for (size_t width_ = 1; width_ < count_; width_ *= 2)                                                         \
            for (size_t middle_ = width_; middle_ < count_; middle_ += 2 * width_)                                    \
                SORT_MERGE(middle_ - width_, middle_, count_ - middle_ < width_ ? count_ : middle_ + width_, before); \
        array_resize(scratch_, count_, 0, sizeof *base_);                                                             \
    } while (0)

#define SORT_BEFORE(first, second, before) (a = (first), b = (second), (before))

/* Merges the sorted ranges [first, middle) and [middle, end), moving only the part in which they overlap. */
#define SORT_MERGE(first, middle, end, before)                                                                        \
    do {                                                                                                              \
        size_t out_ = (middle), right_ = (middle), end_ = (end);                                                      \
        while (out_ > (first) && SORT_BEFORE(base_ + right_, base_ + out_ - 1, before))                               \
            out_--;                                                                                                   \
        size_t moved_ = right_ - out_;                                                                                \
        if (moved_)                                                                                                   \
            memcpy(scratch_, base_ + out_, moved_ * sizeof *base_);                                                   \
        for (size_t left_ = 0; left_ < moved_; out_++)                                                                \
            base_[out_] = right_ < end_ && SORT_BEFORE(base_ + right_, scratch_ + left_, before) ? base_[right_++]    \
                                                                                                 : scratch_[left_++]; \
    } while (0)

#define array_sort(array, before) sort_stable((array)->items, (array)->count, before)

/* The number of an array's items at whose `item` the condition holds, given that these come first. */
#define array_count_leading(item, array, condition)                      \
    count_leading(index_, (array)->count, __extension__({                \
                      const __auto_type(item) = &(array)->items[index_]; \
                      (condition);                                       \
                  }))
