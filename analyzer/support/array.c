#include "analyzer/support/array.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "analyzer/support/spill.h"

/* From here on an array is a mapping of its own: it grows without a copy, and huge pages spare it most page faults. */
enum { MAPPED_SIZE = 2 << 20 };

static size_t resident_limit = SIZE_MAX;
static atomic_size_t bytes_in_memory;

void arrays_limit_memory(size_t bytes)
{
    resident_limit = bytes;
}

static size_t storage_size(size_t bytes)
{
    return bytes < MAPPED_SIZE ? bytes : (bytes + MAPPED_SIZE - 1) / MAPPED_SIZE * MAPPED_SIZE;
}

static void storage_free(void *storage, size_t size)
{
    if (size >= MAPPED_SIZE)
        munmap(storage, size);
    else
        free(storage);
}

static void *storage_new(size_t size)
{
    if (size < MAPPED_SIZE)
        return malloc(size);
    void *storage = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (storage == MAP_FAILED)
        return NULL;
    madvise(storage, size, MADV_HUGEPAGE);
    return storage;
}

static void *storage_resize(void *storage, size_t old_size, size_t size)
{
    if (old_size >= MAPPED_SIZE && size >= MAPPED_SIZE) {
        void *moved = mremap(storage, old_size, size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
    if (old_size < MAPPED_SIZE && size < MAPPED_SIZE)
        return realloc(storage, size);
    void *resized = storage_new(size);
    if (resized && storage) {
        memcpy(resized, storage, MIN(old_size, size));
        storage_free(storage, old_size);
    }
    return resized;
}

/* NULL if there is no room. Half of the limit is left to the temporary file's pages, and to all that is no array. */
static void *memory_resize(void *storage, size_t old_size, size_t size)
{
    size_t total = atomic_fetch_add(&bytes_in_memory, size - old_size) + (size - old_size);
    void *resized = size <= old_size || total <= resident_limit / 2 ? storage_resize(storage, old_size, size) : NULL;
    if (!resized)
        atomic_fetch_sub(&bytes_in_memory, size - old_size);
    return resized;
}

static void block_free(void *block, size_t size)
{
    if (spill_holds(block)) {
        spill_free(block, size);
    } else {
        storage_free(block, size);
        atomic_fetch_sub(&bytes_in_memory, size);
    }
}

void *array_resize(void *items, size_t old_capacity, size_t capacity, size_t item_size)
{
    size_t old_size = storage_size(old_capacity * item_size), size = storage_size(capacity * item_size);
    void *resized = NULL;
    if (size) {
        bool is_spilled = spill_holds(items);
        if (is_spilled && spill_resize(items, old_size, size))
            return items;
        if (!is_spilled && (resized = memory_resize(items, old_size, size)))
            return resized;
        resized = (is_spilled ? memory_resize(NULL, 0, size) : NULL) ?: spill_allocate(size, resident_limit);
        if (items)
            memcpy(resized, items, MIN(old_size, size));
    }
    if (items)
        block_free(items, old_size);
    return resized;
}
