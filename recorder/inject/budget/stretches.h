/*
 * The stretches of time whose records a budget keeps. They start at the multiples of 2^k ns of the real-time clock, and
 * last 2^j ns. So processes that never talk, and differ in k and j, still have the busiest one's stretches in common.
 * Functions must run on the recorder's own stack.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STRETCH_COUNT_BITS = 5, STRETCHES_MAX = (2 << STRETCH_COUNT_BITS) + 2 };

/* In ticks, and in order. */
struct stretches {
    unsigned count;
    struct {
        uint64_t start, end;
    } list[STRETCHES_MAX];
};

/* At the start of a process, or of a forked child. All is kept until stretches_shrink. */
void stretches_reset(void);
/* Those that have begun by now. */
void stretches_list(struct stretches *stretches);
/* Whether `time` is in one of them. The answer holds for the times before `until`. */
bool stretches_contain(const struct stretches *stretches, uint64_t time, uint64_t *until);

/* True until stretches_shrink. */
bool stretches_cover_all(void);
/* Notes that new records have taken this part of the room. While they take little, later stretches get longer. */
void stretches_note_use(double part);
/* Whether the passing of time has dropped stretches since the last call. */
bool stretches_have_thinned(void);
/*
 * Halves their length, or their number if the sums between them outweigh their records. False if neither can be. The
 * first call leaves an eighth of the time.
 */
bool stretches_shrink(uint64_t record_bytes, uint64_t sum_bytes);
