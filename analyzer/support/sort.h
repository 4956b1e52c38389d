/* Sorting and searching. They are macros, so that the comparison is typed, stands at its use, and is inlined. */
#pragma once

#include <string.h>

#include "analyzer/support/array.h"
#include "common/search.h"

/*
 * A stable merge sort, in which `before` tells from the pointers `a` and `b` whether the first item precedes the
 * second. It costs one pass where the input is in order already, as the records of a trace nearly always are.
 */
#define sort_stable(items, count, before)                                                                         \
    do {                                                                                                          \
        const __auto_type base_ = (items);                                                                        \
        const size_t count_ = (count);                                                                            \
        const __typeof__(*base_) *a, *b;                                                                          \
        __typeof__(*base_) *scratch_ = NULL;                                                                      \
        /* The runs that are in order already are merged as the bits of their number carry. */                    \
        size_t starts_[64], depth_ = 0;                                                                           \
        for (size_t runs_ = 1, done_ = 0; done_ < count_; runs_++) {                                              \
            starts_[depth_++] = done_++;                                                                          \
            while (done_ < count_ && !SORT_BEFORE(base_ + done_, base_ + done_ - 1, before))                      \
                done_++;                                                                                          \
            for (size_t bits_ = runs_; depth_ > 1 && (bits_ % 2 == 0 || done_ == count_); bits_ /= 2, depth_--) { \
                scratch_ = scratch_ ?: array_resize(NULL, 0, count_, sizeof *base_);                              \
                SORT_MERGE(starts_[depth_ - 2], starts_[depth_ - 1], done_, before);                              \
            }                                                                                                     \
        }                                                                                                         \
        if (scratch_)                                                                                             \
            array_resize(scratch_, count_, 0, sizeof *base_);                                                     \
    } while (0)

#define SORT_BEFORE(first, second, before) (a = (first), b = (second), (before))

/* Merges the sorted ranges [first, middle) and [middle, end), moving only the part in which they overlap. */
#define SORT_MERGE(first, middle, end, before)                                          \
    do {                                                                                \
        size_t out_ = (middle), right_ = (middle), end_ = (end);                        \
        while (out_ > (first) && SORT_BEFORE(base_ + right_, base_ + out_ - 1, before)) \
            out_--;                                                                     \
        size_t moved_ = right_ - out_;                                                  \
        if (moved_)                                                                     \
            memcpy(scratch_, base_ + out_, moved_ * sizeof *base_);                     \
        size_t left_ = 0;                                                               \
        while (left_ < moved_ && right_ < end_) {                                       \
            _Bool is_right_ = SORT_BEFORE(base_ + right_, scratch_ + left_, before);    \
            base_[out_++] = *(is_right_ ? a : b);                                       \
            right_ += is_right_;                                                        \
            left_ += !is_right_;                                                        \
        }                                                                               \
        if (left_ < moved_)                                                             \
            memcpy(base_ + out_, scratch_ + left_, (moved_ - left_) * sizeof *base_);   \
    } while (0)

#define array_sort(array, before) sort_stable((array)->items, (array)->count, before)

/* The number of an array's items at whose `item` the condition holds, given that these come first. */
#define array_count_leading(item, array, condition)                      \
    count_leading(index_, (array)->count, __extension__({                \
                      const __auto_type(item) = &(array)->items[index_]; \
                      (condition);                                       \
                  }))
