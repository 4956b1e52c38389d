/*
 * The fold turns the records of one thread file into fewer: it copies those of the stretches that are kept, and writes
 * sums for the gaps between. Its output is valid input. It has no global state, and calls no allocator but memory_map.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fold_client {
    /* Whether that tick is in a stretch. The answer holds up to `until`, which is later, or to the next fold_feed. */
    bool (*keeps)(void *context, uint64_t time, uint64_t *until);
    /* Takes whole records. Returns 0 or an error. */
    int (*write)(void *context, const void *records, size_t size);
    void *context;
};

/* The bytes that have been written. */
struct fold_counts {
    uint64_t copied;
    uint64_t for_gaps;
};

struct fold;

/*
 * Whoever links the fold defines this: whether a call from that site lies within another one, which has called back. If
 * it does not, any call in progress was jumped out of.
 */
bool fold_site_is_nested(uint32_t site);

/* NULL without memory. */
struct fold *fold_open(struct fold_client client);
void fold_close(struct fold *fold);
/* After a flush: goes on with another context for the client. */
void fold_hand_over(struct fold *fold, void *context);

/* These two return 0, ENOMEM, EINVAL for a damaged record, or the client's error. After one, nothing more is written.
 */
int fold_feed(struct fold *fold, const void *records, size_t size);
/*
 * Ends any gap and writes all that is held back, so that the output and the input that is still to come make a journal.
 * Feeding may go on. The input so far must not end within a gap of its own.
 *
 * `next` is the start of what is to come, and may be empty. Unless it shows that the last call has no further records,
 * that call is kept.
 */
int fold_flush(struct fold *fold, const void *next, size_t size);

struct fold_counts fold_count(const struct fold *fold);
