/* Which heap blocks are tracked, and the journal of their releases. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QUOTA_PLACE_BITS = 14 };

/* How many small blocks a thread has tracked. All zeros is a thread that has just begun. */
struct block_quota {
    int credit_used;
    uint8_t counts[1 << QUOTA_PLACE_BITS];
};

/* From now on, reports each allocation to `allocated`, unless the program's calls do not reach the recorder. */
void blocks_load(size_t threshold, void (*allocated)(uintptr_t address, size_t size, uintptr_t place));
/* Whether to track a block, which then counts against the quota. */
bool block_is_wanted(struct block_quota *quota, size_t size, uintptr_t place);
/* For each sample, so that the cost of small blocks stays in proportion to the CPU time. */
void block_quota_refill(struct block_quota *quota, uint64_t period_ns);
/* Has the block's release journalled. Returns false if there is no room for it. */
bool block_watch(uintptr_t address, size_t size);
