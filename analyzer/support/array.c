#include "analyzer/support/array.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* From here on an array is a mapping of its own: it grows without a copy, and huge pages spare it most page faults. */
enum { MAPPED_SIZE = 2 << 20 };

static void *out_of_memory(size_t size)
{
    fprintf(stderr, "patan: out of memory (%zu more bytes needed); use a machine or a limit with more\n", size);
    _exit(EXIT_FAILURE);
}

static void *storage_new(size_t size)
{
    if (size < MAPPED_SIZE)
        return malloc(size) ?: out_of_memory(size);
    void *storage = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (storage == MAP_FAILED)
        return out_of_memory(size);
    madvise(storage, size, MADV_HUGEPAGE);
    return storage;
}

static size_t storage_size(size_t bytes)
{
    return bytes < MAPPED_SIZE ? bytes : (bytes + MAPPED_SIZE - 1) / MAPPED_SIZE * MAPPED_SIZE;
}

void *array_resize(void *items, size_t old_capacity, size_t capacity, size_t item_size)
{
    size_t old_size = storage_size(old_capacity * item_size), size = storage_size(capacity * item_size);
    if (old_size >= MAPPED_SIZE && size >= MAPPED_SIZE) {
        void *moved = mremap(items, old_size, size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? out_of_memory(size) : moved;
    }
    if (old_size < MAPPED_SIZE && size < MAPPED_SIZE && size)
        return realloc(items, size) ?: out_of_memory(size);

    void *resized = size ? storage_new(size) : NULL;
    if (resized && items)
        memcpy(resized, items, MIN(old_size, size));
    if (old_size >= MAPPED_SIZE)
        munmap(items, old_size);
    else
        free(items);
    return resized;
}
