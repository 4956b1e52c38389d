/*
 * Blocks of memory that all threads share and reuse, cut from segments that the caller provides. Unlike malloc's arenas
 * they can lie on huge pages, and what one thread frees in one stage serves any other in the next.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The start is aligned to a page, and no block ever is. */
void heap_add_segment(void *start, size_t size);

/* NULL if no segment has room. */
void *heap_allocate(size_t size);

/* Fails if the block would have to move. */
bool heap_resize(void *block, size_t size);

void heap_free(void *block);

/* Gives up a segment in which all is free, if there is one. */
void *heap_remove_segment(size_t *size);

/* Gives the pages within large free stretches back to the system. They come back when they are used. */
void heap_discard_free_pages(void);
