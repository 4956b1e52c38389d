/*
 * Fresh pages are the dearest part of memory, as each must be faulted in and cleared. So all but small arrays lie on
 * huge pages, and freed pages are used again before new ones are asked for.
 */
#include "analyzer/support/array.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "analyzer/support/heap.h"
#include "analyzer/support/spill.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, SEGMENT_SIZE = 2 * HUGE_PAGE, LEAST_GROWTH = 64 };

/* AddressSanitizer sees the bounds of malloc's blocks only. */
#ifdef __SANITIZE_ADDRESS__
enum { LEAST_IN_HEAP = HUGE_PAGE };
#else
enum { LEAST_IN_HEAP = 2048 };
#endif

enum home {
    HOME_MALLOC,
    HOME_HEAP,
    HOME_MAPPING, /* Of its own, in which a large array grows without a copy. */
    HOME_FILE
};

static size_t resident_limit = SIZE_MAX;
static atomic_size_t bytes_in_memory;

void arrays_limit_memory(size_t bytes)
{
    resident_limit = bytes;
}

static enum home home_of(const void *block, size_t size)
{
    return spill_holds(block)        ? HOME_FILE
           : size < LEAST_IN_HEAP    ? HOME_MALLOC
           : (uintptr_t)block % PAGE ? HOME_HEAP
                                     : HOME_MAPPING;
}

static size_t mapping_size(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Half of the limit is left to the temporary file's pages, and to all that is no array. */
static bool budget_take(size_t size)
{
    bool fits = atomic_fetch_add(&bytes_in_memory, size) + size <= resident_limit / 2;
    if (!fits)
        bytes_in_memory -= size;
    return fits;
}

static void mapping_free(void *start, size_t size)
{
    munmap(start, size);
    bytes_in_memory -= size;
}

/* The heap's idle segments make way for new pages, so that keeping them never raises the peak. */
static void segments_release(size_t wanted)
{
    void *segment;
    for (size_t done = 0, size; done < wanted && (segment = heap_remove_segment(&size)); done += size)
        mapping_free(segment, size);
}

void arrays_release_idle(void)
{
    segments_release(SIZE_MAX);
    heap_discard_free_pages();
}

/* Makes, grows or shrinks one. NULL if there is no room. */
static void *mapping_resize(void *start, size_t old_size, size_t size)
{
    if (size <= old_size) {
        if (size < old_size)
            mapping_free((char *)start + size, old_size - size);
        return start;
    }
    segments_release(size - old_size);
    if (!budget_take(size - old_size))
        return NULL;
    void *mapped = start ? mremap(start, old_size, size, MREMAP_MAYMOVE)
                         : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        bytes_in_memory -= size - old_size;
        return NULL;
    }
    madvise(mapped, size, MADV_HUGEPAGE);
    return mapped;
}

/* NULL if there is no room. */
static void *memory_allocate(size_t size)
{
    void *block = NULL, *segment;
    if (size < LEAST_IN_HEAP) {
        if (budget_take(size) && !(block = malloc(size)))
            bytes_in_memory -= size;
        return block;
    }
    while (!(block = heap_allocate(size)) && size < HUGE_PAGE && (segment = mapping_resize(NULL, 0, SEGMENT_SIZE)))
        heap_add_segment(segment, SEGMENT_SIZE);
    return block || size < HUGE_PAGE ? block : mapping_resize(NULL, 0, mapping_size(size));
}

/* NULL if that takes a copy. */
static void *block_resize(void *block, size_t old_size, size_t size)
{
    switch (home_of(block, old_size)) {
    case HOME_HEAP:
        /* One that shrinks has stopped growing. It is packed with its like, and leaves its room to the next. */
        return size >= old_size && heap_resize(block, size) ? block : NULL;
    case HOME_MAPPING:
        return size >= HUGE_PAGE ? mapping_resize(block, mapping_size(old_size), mapping_size(size)) : NULL;
    case HOME_FILE:
        return spill_resize(block, old_size, size) ? block : NULL;
    default:
        return NULL;
    }
}

static void block_free(void *block, size_t size)
{
    switch (home_of(block, size)) {
    case HOME_MALLOC:
        free(block);
        bytes_in_memory -= size;
        break;
    case HOME_HEAP:
        heap_free(block);
        break;
    case HOME_MAPPING:
        mapping_free(block, mapping_size(size));
        break;
    case HOME_FILE:
        spill_free(block, size);
    }
}

void *array_resize(void *items, size_t old_capacity, size_t capacity, size_t item_size)
{
    size_t old_size = old_capacity * item_size, size = capacity * item_size;
    void *resized = items && size ? block_resize(items, old_size, size) : NULL;
    if (resized)
        return resized;
    if (size) {
        resized = memory_allocate(size) ?: spill_allocate(size, resident_limit);
        if (items)
            memcpy(resized, items, MIN(old_size, size));
    }
    if (items)
        block_free(items, old_size);
    return resized;
}

/* On huge pages spare room is resident like the rest, so only those arrays double that have to be copied to grow. */
void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t old_capacity = *capacity;
    size_t step =
        old_capacity * item_size < HUGE_PAGE / 2 ? MAX(old_capacity, LEAST_GROWTH / item_size) : old_capacity / 4 + 1;
    *capacity = MAX(needed, old_capacity + step);
    return array_resize(items, old_capacity, *capacity, item_size);
}
