/* Free chunks are listed by size, and never touch: each joins its free neighbours at once. */
#include "analyzer/support/heap.h"

#include <glib.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Chunks are whole cache lines, so that two threads never share one. */
enum { GRAIN = 64, STEPS_PER_DOUBLING = 4, LIST_COUNT = 32 * STEPS_PER_DOUBLING, LEAST_DISCARDED = 32 << 10 };

struct chunk {
    size_t size;
    uint32_t size_before; /* Of the chunk that ends here; 0 at a segment's start. */
    bool is_free, is_last;
    /* The block starts here, so only a free chunk has these. */
    struct chunk *next, **link;
};

enum { HEADER_SIZE = offsetof(struct chunk, next), WHOLE_SEGMENTS = LIST_COUNT - 1 };

/* It is held so briefly that spinning beats sleeping. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct chunk *lists[LIST_COUNT];

static unsigned list_of(size_t size)
{
    unsigned order = g_bit_storage(size | GRAIN) - 1;
    return MIN(order * STEPS_PER_DOUBLING + (size * STEPS_PER_DOUBLING >> order) % STEPS_PER_DOUBLING, WHOLE_SEGMENTS);
}

static size_t chunk_size(size_t block_size)
{
    return (HEADER_SIZE + block_size + GRAIN - 1) / GRAIN * GRAIN;
}

static struct chunk *chunk_at(void *from, ptrdiff_t distance)
{
    return (struct chunk *)((char *)from + distance);
}

static void chunk_set_size(struct chunk *chunk, size_t size, bool is_last)
{
    chunk->size = size;
    chunk->is_last = is_last;
    if (!is_last)
        chunk_at(chunk, size)->size_before = size;
}

static void chunk_unlist(struct chunk *chunk)
{
    chunk->is_free = false;
    *chunk->link = chunk->next;
    if (chunk->next)
        chunk->next->link = chunk->link;
}

static struct chunk *free_chunk_after(struct chunk *chunk)
{
    return !chunk->is_last && chunk_at(chunk, chunk->size)->is_free ? chunk_at(chunk, chunk->size) : NULL;
}

static void chunk_absorb_next(struct chunk *chunk)
{
    struct chunk *next = free_chunk_after(chunk);
    if (next) {
        chunk_unlist(next);
        chunk_set_size(chunk, chunk->size + next->size, next->is_last);
    }
}

static void chunk_release(struct chunk *chunk)
{
    chunk_absorb_next(chunk);
    struct chunk *before = chunk_at(chunk, -(ptrdiff_t)chunk->size_before);
    if (before != chunk && before->is_free) {
        chunk_unlist(before);
        chunk_set_size(before, before->size + chunk->size, chunk->is_last);
        chunk = before;
    }
    chunk->is_free = true;
    chunk->link = &lists[!chunk->size_before && chunk->is_last ? WHOLE_SEGMENTS : list_of(chunk->size)];
    chunk->next = *chunk->link;
    if (chunk->next)
        chunk->next->link = &chunk->next;
    *chunk->link = chunk;
}

static void chunk_cut(struct chunk *chunk, size_t size)
{
    if (chunk->size == size)
        return;
    struct chunk *rest = chunk_at(chunk, size);
    chunk_set_size(rest, chunk->size - size, chunk->is_last);
    chunk_set_size(chunk, size, false);
    chunk_release(rest);
}

void heap_add_segment(void *start, size_t size)
{
    *(struct chunk *)start = (struct chunk){.size = size, .is_last = true};
    heap_free((char *)start + HEADER_SIZE);
}

void *heap_allocate(size_t size)
{
    size = chunk_size(size);
    pthread_mutex_lock(&lock);
    struct chunk *chunk = NULL;
    for (unsigned list = list_of(size); !chunk && list < LIST_COUNT; list++)
        if (lists[list] && lists[list]->size >= size)
            chunk = lists[list];
    if (chunk) {
        chunk_unlist(chunk);
        chunk_cut(chunk, size);
    }
    pthread_mutex_unlock(&lock);
    return chunk ? (char *)chunk + HEADER_SIZE : NULL;
}

bool heap_resize(void *block, size_t size)
{
    size = chunk_size(size);
    pthread_mutex_lock(&lock);
    struct chunk *chunk = chunk_at(block, -HEADER_SIZE), *next = free_chunk_after(chunk);
    bool fits = chunk->size + (next ? next->size : 0) >= size;
    if (fits) {
        chunk_absorb_next(chunk);
        chunk_cut(chunk, size);
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

void heap_free(void *block)
{
    pthread_mutex_lock(&lock);
    chunk_release(chunk_at(block, -HEADER_SIZE));
    pthread_mutex_unlock(&lock);
}

void *heap_remove_segment(size_t *size)
{
    pthread_mutex_lock(&lock);
    struct chunk *segment = lists[WHOLE_SEGMENTS];
    if (segment) {
        chunk_unlist(segment);
        *size = segment->size;
    }
    pthread_mutex_unlock(&lock);
    return segment;
}

void heap_discard_free_pages(void)
{
    size_t page = getpagesize();
    pthread_mutex_lock(&lock);
    for (unsigned list = list_of(MAX(LEAST_DISCARDED, 4 * page)); list < LIST_COUNT; list++)
        for (struct chunk *chunk = lists[list]; chunk; chunk = chunk->next) {
            uintptr_t first = ((uintptr_t)(chunk + 1) + page - 1) / page * page;
            uintptr_t end = ((uintptr_t)chunk + chunk->size) / page * page;
            madvise((void *)first, end - first, MADV_DONTNEED);
        }
    pthread_mutex_unlock(&lock);
}
