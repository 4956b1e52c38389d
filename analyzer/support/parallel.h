#pragma once

#include <stdint.h>

typedef void parallel_task(uint32_t index, void *context);

/* Runs task(0) to task(count - 1) on up to `threads` threads, the caller's among them, and returns when all are done.
 */
void parallel_for(unsigned threads, uint32_t count, parallel_task *task, void *context);

/* Likewise, but each task is followed by `then`, for one index at a time and in their order. */
void parallel_for_ordered(unsigned threads, uint32_t count, parallel_task *task, parallel_task *then, void *context);
